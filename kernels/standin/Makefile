# The sanitisers trap where a GPU would fault: on a misaligned access, or an index outside an array.
CXXFLAGS := -std=c++17 -O2 -march=x86-64-v3 -fPIC -fvisibility=hidden -fno-strict-aliasing -fno-math-errno -MMD -MP \
	-Wall -Werror
KERNEL_FLAGS := -I.. -fsanitize=alignment,bounds -fsanitize-undefined-trap-on-error -Wno-unknown-pragmas \
	-Wno-unused-function -Wno-maybe-uninitialized -Wno-psabi

DRIVER := $(patsubst %,$(OUT)/%.o,block driver memory)
KERNELS := $(patsubst ../%.cu,$(OUT)/%.cu.o,$(wildcard ../*.cu))

.PHONY: all
all: $(OUT)/libcuda.so.1 $(OUT)/selftest $(OUT)/cublas/libcublas.so

# cudarc asks for libcuda.so first. By that name it finds this library, on the path or already loaded, before a real one.
$(OUT)/libcuda.so.1: $(DRIVER) $(KERNELS)
	$(CXX) -shared -Wl,-z,nodelete,-soname,libcuda.so -o $@ $^
	ln -sf libcuda.so.1 $(OUT)/libcuda.so

$(OUT)/selftest: selftest.cpp $(DRIVER)
	$(CXX) $(CXXFLAGS) $(KERNEL_FLAGS) -o $@ $< $(DRIVER)

$(OUT)/cublas/libcublas.so: cublas.cpp | $(OUT)/libcuda.so.1
	mkdir -p $(@D)
	$(CXX) $(CXXFLAGS) $(KERNEL_FLAGS) -MF $(OUT)/cublas.d -shared -Wl,-soname,libcublas.so -o $@ $< $(OUT)/libcuda.so.1

$(OUT)/%.cu.o: ../%.cu
	$(CXX) $(CXXFLAGS) $(KERNEL_FLAGS) -DSOURCE='"$<"' -c module.cpp -o $@

$(OUT)/%.o: %.cpp
	$(CXX) $(CXXFLAGS) -c $< -o $@

-include $(wildcard $(OUT)/*.d)
