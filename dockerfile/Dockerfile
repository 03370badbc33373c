# From the repository's root: docker build -f dockerfile/Dockerfile -t sb .
# Any Debian or Ubuntu pair will do: BUILD_BASE with the CUDA toolkit, and BASE with its libraries.
ARG BUILD_BASE=nvidia/cuda:13.0.2-cudnn-devel-ubuntu24.04
ARG BASE=nvidia/cuda:13.0.2-cudnn-runtime-ubuntu24.04

FROM ${BUILD_BASE} AS build
WORKDIR /source
# A layer of their own, so that a change to the code does not install them again.
COPY third_party/install.sh third_party/
COPY third_party/packages third_party/packages
RUN third_party/install.sh build deb
COPY . .
ARG GPU_ARCH=
RUN make deb GPU_ARCH="${GPU_ARCH}" CMAKE_FLAGS=-DSB_TESTS=OFF

FROM ${BASE}
# The package names what else it needs, such as Open MPI. Host keys are secrets, so the image holds none.
RUN --mount=type=bind,from=build,source=/source/build,target=/tmp/build \
    apt-get update -qq \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        /tmp/build/sb_*.deb ibverbs-providers openssh-client openssh-server rdma-core \
    && rm -rf /var/lib/apt/lists/* /etc/ssh/ssh_host_* \
    && mkdir -p /run/sshd
# sb opens most of these only when it needs them, so a base that lacks one would show it no sooner than in a run.
RUN for library in libcudart.so libcublasLt.so libnccl.so.2 libcudnn.so.9 libnvrtc.so; do \
        ldconfig -p | grep -qF "$library" || { echo "BASE has no $library" >&2; exit 1; }; \
    done \
    && test -x /opt/sb/libexec/sb/sb-worker-gpu || { echo "BUILD_BASE has no CUDA toolkit" >&2; exit 1; }
WORKDIR /work
# NVIDIA's prints a banner into sb's output.
ENTRYPOINT []
CMD ["sb", "run"]
