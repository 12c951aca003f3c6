// Every header but <steep/opencl.hpp> and <steep/mpi.hpp>.
#pragma once

#include <steep/gradient.hpp>
#include <steep/range.hpp>
#include <steep/steep.hpp>
