# From the repository's root: docker build -f docker/Dockerfile -t rostra .
FROM python:3.11-slim AS build
WORKDIR /src
RUN python -m venv /opt/rostra
COPY requirements.txt ./
RUN /opt/rostra/bin/pip install --no-cache-dir -r requirements.txt
COPY . ./
RUN /opt/rostra/bin/pip install --no-cache-dir --no-deps .

FROM python:3.11-slim
RUN useradd --uid 10001 --no-create-home rostra && install -d -o rostra -m 0700 /data
COPY --from=build /opt/rostra /opt/rostra
ENV PATH=/opt/rostra/bin:$PATH ROSTRA_DATA_DIR=/data
USER 10001
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=5s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/readyz')"]
ENTRYPOINT ["rostra"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]
