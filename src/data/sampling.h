/* How a sample was drawn: in clusters and strata, or as replicate weights describe it. */
#pragma once

#include "data/dataset.h"

enum replicate_method {
    REPLICATES_FAY,
    REPLICATES_BRR,
    REPLICATES_JK1,
    REPLICATES_JK2,
    REPLICATES_JK2_BOTH,
    REPLICATES_BOOTSTRAP,
};
/* Ends with NULL. */
extern const char *const replicate_method_names[];

struct sheet_column;

enum { MAX_REPLICATES = 1000 };

/* A stratum adds scale * (sum of t^2 - centring * (sum of t)^2) to a variance, over its units' totals t. */
struct stratum {
    double scale, centring;
};

struct replicates {
    size_t count;
    enum replicate_method method;
    double scale; /* of the squared differences from the whole sample's estimate */

    /* Either a column for each, or by person a jackknife zone from 0 and a half of it. */
    const struct sheet_column **column;
    const int32_t *zone;
    const bool *doubled;
};

struct sampling_design {
    /* The column with a level for each cluster, or NULL where people were drawn one by one. It has no blanks,
     * and a label that two strata share is two levels. */
    const struct covariate *cluster;

    const char *strata_name; /* or NULL, and then there is one stratum */
    size_t strata;
    const int32_t *stratum_of; /* by person */
    const struct stratum *stratum;

    struct replicates replicates; /* where there are any, they alone give the errors */
    double df;                    /* of a variance */
    const char *description;      /* such as "51 clusters of idschool" */
};

/* Whether people's parts of the likelihood are weighted or dependent, so that errors need a sandwich. */
static inline bool dataset_is_complex(const struct dataset *data)
{
    return data->weight || data->sampling;
}

/* The column of clusters, or NULL. */
static inline const struct covariate *dataset_clusters(const struct dataset *data)
{
    return data->sampling ? data->sampling->cluster : NULL;
}

/* Each cluster's stratum, for a dataset that has clusters. */
int32_t *dataset_cluster_strata(const struct dataset *data, struct arena *arena);

/* A person's weight in one replicate, on the scale of the sampling weights as given. */
double dataset_replicate_weight(const struct dataset *data, size_t replicate, size_t person);
