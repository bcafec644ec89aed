/* Arithmetic over metrics, such as "total_throughput - 800 * number_of_VMs", through muparser. */
#pragma once

#include "base/settings.h"

enum { FORMULA_MOST_BYTES = 4096, FORMULA_MOST_METRICS = 64 };

typedef struct Formula Formula;

/* A `const Formula *`. Reading it marks its metrics as used in the reader's list. */
extern const SettingType setting_formula;

/* A formula may be shared between threads; each evaluates it through an Evaluator of its own. */
typedef struct Evaluator Evaluator;

Evaluator *evaluator_create(const Formula *formula);
void evaluator_destroy(Evaluator *evaluator);

/* `metrics` is in the order of the metric list. The result may be infinite or NaN. */
double evaluate(Evaluator *evaluator, const double *metrics);
