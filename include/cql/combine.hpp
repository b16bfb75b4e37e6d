#pragma once

#include <cql/combine/combined.hpp>
#include <cql/combine/many_keys.hpp>
#include <cql/combine/ordered.hpp>
