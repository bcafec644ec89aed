/* Prints the topics of the reference on standard output. */
#pragma once

#include "sim/report/format.h"
#include "sim/report/reference.h"

/* Only the formats meant for reading get headings. In the others a topic is one table. */
void reference_print(const Topic *topic, Format format);

/* A list of links to the topics, in Markdown. */
void reference_print_contents(const Topics *topics);
