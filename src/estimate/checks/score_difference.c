#include "estimate/checks/score_difference.h"

#include "estimate/checks/curves.h"
#include "model/link.h"

enum { NODES = 41 };
static const double REACH = 4;

struct score_difference score_difference(const struct model *model, const double *cells, size_t item,
                                         size_t class, size_t versus)
{
    struct extent extent[MAX_TRAITS];
    link_extents(model, cells + model_cell(model, class, 0), extent);
    double theta[NODES], weight[NODES], total = 0;
    for (size_t q = 0, axis = model_item_axis(model, item); q < NODES; q++) {
        double z = REACH * (2.0 * (double)q / (NODES - 1) - 1);
        theta[q] = extent[axis].centre + extent[axis].spread * z;
        total += weight[q] = exp(-z * z / 2);
    }
    const struct fit view = {.model = model, .cell = (double *)cells};
    size_t categories = model->item[item].categories;
    g_autofree double *own = g_new(double, (categories * NODES)),
                      *other = g_new(double, (categories * NODES));
    span_probabilities((struct span){&view, class, NODES, theta}, item, own);
    span_probabilities((struct span){&view, versus, NODES, theta}, item, other);
    struct score_difference sum = {0};
    for (size_t q = 0; q < NODES; q++) {
        double gap = 0;
        for (size_t k = 1; k < categories; k++)
            gap += item_points(&model->item[item], (int)k) * (own[k * NODES + q] - other[k * NODES + q]);
        sum.mean += weight[q] / total * gap;
        sum.distance += weight[q] / total * fabs(gap);
    }
    return sum;
}
