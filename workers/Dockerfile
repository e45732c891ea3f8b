# One image for every worker. From the project's root:
#   docker build --file workers/Dockerfile --tag gaitstream .
FROM python:3.11-slim AS build
RUN pip install --no-cache-dir 'uv>=0.14,<0.15'
ENV UV_PROJECT_ENVIRONMENT=/opt/gaitstream UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1
WORKDIR /src
# The libraries first, so that a change to the code does not fetch them again.
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-dev --no-install-project
COPY README.md LICENSE ./
COPY gaitstream gaitstream
RUN uv sync --frozen --no-dev --no-editable

FROM python:3.11-slim
RUN useradd --uid 10001 --user-group --no-create-home gaitstream \
    && install --directory --owner gaitstream --group gaitstream --mode 700 /var/lib/gaitstream
COPY --from=build /opt/gaitstream /opt/gaitstream
ENV PATH=/opt/gaitstream/bin:$PATH GAITSTREAM_HOME=/var/lib/gaitstream
# Compiled loops suit one kind of CPU, so they are made at the first start and not in the image.
ENV NUMBA_CACHE_DIR=/tmp/compiled
USER 10001:10001
ENTRYPOINT ["gaitstream"]
CMD ["--help"]
