#pragma once

#define SB_WIDE_VECTORS
