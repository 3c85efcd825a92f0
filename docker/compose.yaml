# nginx in front of two gateways, which share MySQL and Redis. See docs/deploying.md.
name: rostra

x-gateway: &gateway
  build:
    context: ..
    dockerfile: docker/Dockerfile
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  ulimits:
    nofile: 65536
  environment:
    ROSTRA_DATABASE_URL: mysql://rostra:${MYSQL_PASSWORD:?put a random hex string in docker/.env}@mysql:3306/rostra
    ROSTRA_REDIS_URL: redis://redis:6379
    ROSTRA_KEY_PEPPER: ${ROSTRA_KEY_PEPPER:?put a random hex string in docker/.env}
    ROSTRA_PUBLIC_URL: ${ROSTRA_PUBLIC_URL:-http://localhost:8000}
    # The gateways publish no port, so only the proxy reaches them from these ranges.
    ROSTRA_TRUSTED_PROXIES: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
    # Passed on from docker/.env when set there.
    ROSTRA_SMTP_URL:
    ROSTRA_MAIL_FROM:
    ROSTRA_OWNER_SIGNUP:
    ROSTRA_CORS_ORIGINS:
    ROSTRA_WEBHOOK_NETWORKS:
    ROSTRA_RATE_LIMITS:
    ROSTRA_STALL_SECONDS:
    ROSTRA_HEARTBEAT_SECONDS:
    ROSTRA_LOG_FORMAT:
  depends_on:
    mysql:
      condition: service_healthy
    redis:
      condition: service_started

services:
  gateway-1: *gateway
  gateway-2: *gateway

  proxy:
    image: nginx:1.28-alpine
    restart: unless-stopped
    user: nginx
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    ulimits:
      nofile: 65536
    ports: ["${PUBLISH:-127.0.0.1:8000}:8080"]
    volumes: [./nginx.conf:/etc/nginx/nginx.conf:ro]
    healthcheck:
      test: [CMD, wget, -q, -Y, "off", -O, /dev/null, "http://127.0.0.1:8080/readyz"]
      interval: 5s
    depends_on:
      gateway-1:
        condition: service_healthy
      gateway-2:
        condition: service_healthy

  mysql:
    image: mysql:8.4
    restart: unless-stopped
    environment:
      MYSQL_DATABASE: rostra
      MYSQL_USER: rostra
      MYSQL_PASSWORD: ${MYSQL_PASSWORD:?put a random hex string in docker/.env}
      MYSQL_RANDOM_ROOT_PASSWORD: "yes"
      MYSQL_ROOT_HOST: localhost
    volumes: [mysql:/var/lib/mysql]
    healthcheck:
      # Over TCP, because the server that first creates the database listens on a socket alone.
      test: [CMD, mysqladmin, ping, --host=127.0.0.1, --silent]
      interval: 5s
      start_period: 2m

  redis:
    image: redis:8-alpine
    restart: unless-stopped
    command: [redis-server, --save, ""]  # It carries wake-ups only: there is nothing to keep.
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  mysql:
