// Every header but <steep/opencl.hpp> and <steep/mpi.hpp>.
#pragma once

#include <steep/range.hpp>
#include <steep/steep.hpp>
// These come last, so that a compiler's messages do not list them as the way to every other header.
#include <steep/complex.hpp>
#include <steep/dense.hpp>
#include <steep/distributions.hpp>
#include <steep/extend.hpp>
#include <steep/fft.hpp>
#include <steep/gradient.hpp>
#include <steep/krylov.hpp>
#include <steep/multigrid.hpp>
#include <steep/numeric.hpp>
