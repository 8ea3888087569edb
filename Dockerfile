# Debian 12 fixes the versions of R and of every library, and r/install.R that of pcalg.
FROM docker.io/library/debian:12.11-slim AS runtime
WORKDIR /opt/pcalg-bridge
# A generic CPU, so that the engine compiled here serves every machine that runs the image.
ENV LANG=C.UTF-8 NUMBA_CPU_NAME=generic NUMBA_CACHE_DIR=/opt/pcalg-bridge/.numba
COPY scripts/setup scripts/
# Debian's SciPy and Numba pull in compilers and headers that they never use at run time.
RUN scripts/setup runtime \
    && dpkg-query -W -f '${Package}\n' \
        | grep -E '^(gcc|g\+\+|cpp|gfortran|clang|llvm)(-[0-9]+)?$|-dev$|^binutils|pythran$' \
        | xargs dpkg --purge --force-depends \
    && rm -rf /var/lib/apt/lists/*

FROM runtime AS build
RUN apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --fix-broken
COPY r/install.R r/
RUN scripts/setup pcalg && strip --strip-debug /usr/local/lib/R/site-library/pcalg/libs/pcalg.so
COPY . .
# Numba checks its cache against the sources' times, which image layers round to seconds.
RUN find . -exec touch -d 2026-01-01 {} + && scripts/setup python && chmod -R a+rwX .numba

FROM runtime
COPY --from=build /usr/local/lib/R/site-library /usr/local/lib/R/site-library
COPY --from=build /opt/pcalg-bridge /opt/pcalg-bridge
RUN useradd --uid 1000 marginal && install -d -o marginal /data
ENV PATH=/opt/pcalg-bridge/.venv/bin:$PATH HOME=/tmp
USER marginal
WORKDIR /data
ENTRYPOINT ["marginal"]
CMD ["--help"]
