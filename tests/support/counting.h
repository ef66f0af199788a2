/* An operation for testing the doors: it has an option of every kind, and counts until it is stopped. */
#pragma once

#include "ops/session.h"

/* Its result has `counted` in the summary, the table "numbers", and a caution if it was stopped or has
 * `doubt`. With the `title` ^C it interrupts its own process as it starts. */
extern const struct operation counting_operation;

/* From a name, its value, and so on until NULL. */
struct request *counting_request(const char *input, const char *const *settings);

/* Sleeps until the session has news, and fails the test if none comes. */
void await_news(struct session *session);
