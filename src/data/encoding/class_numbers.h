// Classes that are named by numbers, which files of labels and exported models use as they are.
#pragma once

#include "data/encoding/condition.h"

// Gives the number of each class, or NULL unless every class is named by a whole number.
Status class_numbers_find(Pool *pool, double **numbers, const Condition *condition);
