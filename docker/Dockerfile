# From the repository's root: docker build -f docker/Dockerfile -t rostra .
FROM node:22-slim AS assets
WORKDIR /src
COPY docker/package.json docker/.npmrc ./
RUN npm install --no-audit --no-fund
RUN mkdir /assets && cd node_modules && cp --parents -t /assets \
    react/LICENSE react/umd/react.production.min.js \
    react-dom/LICENSE react-dom/umd/react-dom.production.min.js \
    graphiql/LICENSE graphiql/dist/index.umd.js graphiql/dist/style.css \
    @graphiql/plugin-explorer/dist/index.umd.js @graphiql/plugin-explorer/dist/style.css \
    swagger-ui-dist/LICENSE swagger-ui-dist/NOTICE \
    swagger-ui-dist/swagger-ui-bundle.js swagger-ui-dist/swagger-ui.css

FROM python:3.13-slim AS build
WORKDIR /src
RUN python -m venv /opt/rostra
COPY requirements.txt ./
RUN /opt/rostra/bin/pip install --no-cache-dir -r requirements.txt
COPY . ./
RUN /opt/rostra/bin/pip install --no-cache-dir --no-deps .

FROM python:3.13-slim
RUN useradd --uid 10001 --no-create-home rostra && install -d -o rostra -m 0700 /data
COPY --from=build /opt/rostra /opt/rostra
COPY --from=assets /assets /opt/assets
ENV PATH=/opt/rostra/bin:$PATH ROSTRA_DATA_DIR=/data ROSTRA_ASSETS_DIR=/opt/assets
USER 10001
VOLUME /data
EXPOSE 8000
# Not urlopen, which would send the check through any HTTP_PROXY.
HEALTHCHECK --interval=5s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/readyz'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["rostra"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]
