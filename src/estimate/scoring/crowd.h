/* Scoring everyone in a file, at one occasion or several. People whom a method cannot tell apart are scored
 * once, and no one's score depends on who else is there. */
#pragma once

#include "estimate/persons.h"
#include "estimate/scoring/ability.h"

/* One column of answers to an item of the bank. */
struct response_column {
    size_t item, occasion;
    const uint8_t *score; /* by person */
};

struct crowd {
    const struct bank *bank;
    size_t persons, occasions, columns;
    const struct response_column *column; /* in order of occasion */
    const uint8_t *class_of;              /* by person; NULL puts everyone in the first */
    const struct population *prior;       /* in place of the bank's, or NULL */
    const struct occasion_link *link;     /* or a population in which the occasions are correlated */
};

/* Whose answers at which occasion. */
struct attempt {
    size_t person, occasion, class;
};

static inline struct attempt crowd_attempt(const struct crowd *crowd, size_t person, size_t occasion)
{
    return (struct attempt){person, occasion, crowd->class_of ? crowd->class_of[person] : 0};
}

static inline const struct population *crowd_prior(const struct crowd *crowd, size_t class)
{
    return crowd->prior ? crowd->prior : &crowd->bank[class].population;
}

/* `room` has a place for each column. */
struct answers crowd_answers(const struct crowd *crowd, struct attempt attempt, struct answer *room);

/* A method's equation at each of a person's occasions. Where the weights do not exist, it has no answers.
 */
void crowd_equations(const struct crowd *crowd, size_t person, enum method method, struct answer *room,
                     struct equation *equation);

/* By person, then trait or occasion. */
struct scores {
    enum method method;
    size_t width;
    struct ability *ability;
    double *covariance; /* with the occasion before; NULL where they are independent */
};

/* `ability` is NULL if the method is EAP and the bank does not reduce to a grid (see posterior.h). */
struct scores crowd_score(const struct crowd *crowd, enum method method, struct arena *arena);

/* Posterior means and class probabilities from the likelihood pass, for a bank with a model.
 * With `chains` they are averaged over the draws. */
struct persons *crowd_integrate(const struct crowd *crowd, const struct chains *chains);

/* `count` plausible values, by person, then draw, then trait. `persons` gives a mixture's classes, or is
 * NULL. */
double *crowd_draw(const struct crowd *crowd, const struct persons *persons, size_t count, uint64_t seed,
                   struct arena *arena);
