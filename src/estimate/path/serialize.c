#include "estimate/path/serialize.h"

#include "estimate/serialize.h"

#include <math.h>

static bool serialize_stops(struct serializer io, struct walk *walk)
{
    const struct path_space *space = walk->space;
    size_t count = walk->stops->len;
    if (!serialize_count(io, "count", &count, walk->trail->len) ||
        !serializer_require(io, count > 0, "count"))
        return false;
    for (size_t s = 0; s < count; s++) {
        struct stop stop =
            serializer_is_reading(io)
                ? (struct stop){.cv_loglik = NAN, .x = ARENA_NEW(&walk->arena, double, space->size)}
                : g_array_index(walk->stops, struct stop, s);
        struct serializer own = serializer_part(io, "%zu", s + 1);
        serialize_finite(own, "lambda", &stop.lambda, 1);
        serialize_finite(own, "loglik", &stop.loglik, 1);
        serialize_flag(own, "converged", &stop.converged);
        if (!serialize_finite(own, "point", (double *)stop.x, space->size))
            return false;
        stop.df = path_space_freedom(space, stop.x);
        stop.nonzero = path_space_nonzero(space, stop.x);
        if (serializer_is_reading(io))
            g_array_append_val(walk->stops, stop);
    }
    return true;
}

bool walk_serialize(struct serializer io, struct walk *walk)
{
    size_t size = walk->space->model->coordinates;
    io = serializer_part(io, "walk");
    if (serializer_is_reading(io)) {
        g_clear_pointer(&walk->hessian, hessian_free);
        g_clear_pointer(&walk->intercepts, intercept_block_free);
        walk->information = ARENA_NEW(&walk->arena, double, (size * size));
    }
    serialize_flag(io, "complete", &walk->complete);
    if (serializer_has(io, "slopes", !isnan(walk->slopes_aic)))
        serialize_finite(io, "slopes aic", &walk->slopes_aic, 1);
    serialize_series(io, "trail", walk->trail);
    serialize_finite(io, "origin", walk->origin, walk->space->size);
    serialize_numbers(io, "information", walk->information, size * size);
    return quadrature_serialize(io, &walk->grid, NULL, walk->space->model) &&
           serialize_stops(serializer_part(io, "stops"), walk);
}

bool bootstrap_serialize(struct serializer io, struct resampling *bootstrap)
{
    size_t unconverged = bootstrap->unconverged;
    io = serializer_part(io, "bootstrap");
    serialize_count(io, "samples", &bootstrap->done, bootstrap->planned);
    serialize_count(io, "unconverged", &unconverged, bootstrap->done);
    bootstrap->begun = bootstrap->done;
    bootstrap->unconverged = unconverged;
    return serialize_numbers(io, "points", bootstrap->found, bootstrap->done * bootstrap->walk->space->size);
}
