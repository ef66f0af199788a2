#include "estimate/path/keeping.h"

#include "estimate/keeping.h"

#include <math.h>

static bool keep_stops(struct keep keep, struct walk *walk)
{
    const struct scheme *scheme = walk->scheme;
    size_t count = walk->stops->len;
    if (!keep_count(keep, "count", &count, walk->trail->len) || !keep_require(keep, count > 0, "count"))
        return false;
    for (size_t s = 0; s < count; s++) {
        struct stop stop =
            keep_restores(keep)
                ? (struct stop){.cv_loglik = NAN, .x = ARENA_NEW(&walk->arena, double, scheme->size)}
                : g_array_index(walk->stops, struct stop, s);
        struct keep own = keep_part(keep, "%zu", s + 1);
        keep_finite(own, "lambda", &stop.lambda, 1);
        keep_finite(own, "loglik", &stop.loglik, 1);
        keep_flag(own, "converged", &stop.converged);
        if (!keep_finite(own, "point", (double *)stop.x, scheme->size))
            return false;
        stop.df = scheme_freedom(scheme, stop.x);
        stop.nonzero = scheme_nonzero(scheme, stop.x);
        if (keep_restores(keep))
            g_array_append_val(walk->stops, stop);
    }
    return true;
}

bool walk_keep(struct keep keep, struct walk *walk)
{
    size_t size = walk->scheme->model->coordinates;
    keep = keep_part(keep, "walk");
    if (keep_restores(keep)) {
        g_clear_pointer(&walk->curvature, curvature_free);
        walk->information = ARENA_NEW(&walk->arena, double, (size * size));
    }
    keep_flag(keep, "complete", &walk->complete);
    keep_series(keep, "trail", walk->trail);
    keep_finite(keep, "origin", walk->origin, walk->scheme->size);
    keep_numbers(keep, "information", walk->information, size * size);
    return quadrature_keep(keep, &walk->grid, NULL, walk->scheme->model) &&
           keep_stops(keep_part(keep, "stops"), walk);
}

bool bootstrap_keep(struct keep keep, struct resampling *bootstrap)
{
    size_t unconverged = bootstrap->unconverged;
    keep = keep_part(keep, "bootstrap");
    keep_count(keep, "samples", &bootstrap->done, bootstrap->planned);
    keep_count(keep, "unconverged", &unconverged, bootstrap->done);
    bootstrap->begun = bootstrap->done;
    bootstrap->unconverged = unconverged;
    return keep_numbers(keep, "points", bootstrap->found, bootstrap->done * bootstrap->walk->scheme->size);
}
