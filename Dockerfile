FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/trodden \
    && /opt/trodden/bin/pip install --no-cache-dir --constraint requirements.lock ".[postgres]"

FROM python:3.11-slim
COPY --from=build /opt/trodden /opt/trodden
ENV PATH=/opt/trodden/bin:$PATH TRODDEN_DB=/data/trodden.db TRODDEN_CACHE=/var/cache/trodden
RUN useradd --uid 10001 --create-home trodden \
    && install --directory --owner trodden /data "$TRODDEN_CACHE"
USER 10001
WORKDIR /data

# Kernels are compiled for the CPU that builds the image. Another CPU compiles its own at first start.
RUN python -m trodden_service.engine.warm_up

VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=3m \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]

# The server refuses to listen beyond loopback unless TRODDEN_TOKEN is set.
ENTRYPOINT ["trodden"]
CMD ["serve", "--host", "0.0.0.0"]
