// Means and covariances, and what is made of them: principal components and the Frechet distance.
#pragma once

#include "base/pool.h"
#include "metric/points.h"

typedef struct {
    size_t features;
    double *mean;
    float *covariance; // [features x features]
} Moments;

Status moments_measure(Pool *pool, Moments *moments, Points points);

// The standard deviation along a typical direction, of points in random order. NaN for one point.
double typical_spread(Points points);

// The squared Frechet distance between the Gaussians that have the moments of `a` and `b`.
Status frechet_distance(double *distance, Points a, Points b);

// The `count` orthonormal directions in which `points` vary most.
Status principal_axes(Pool *pool, Points *axes, Points points, size_t count);

// The coordinates of `points` along `axes`.
Status points_project(Pool *pool, Points *projected, Points points, Points axes);
