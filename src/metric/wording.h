// Numbers as they stand in a sentence.
#pragma once

typedef struct {
    char text[40];
} Figure;

// Three significant digits, such as 0.0123, 5,620 or 1.2e-19.
Figure figure_of(double value);

// The same with more or fewer digits.
Figure figure_with_digits(double value, int digits);

// Such as 52% or 0.4%.
Figure percent_of(double share);
