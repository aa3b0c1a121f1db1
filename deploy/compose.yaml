# One API node and two workers on MariaDB, Redis and MinIO. See docs/deployment.md.
name: moderation

x-node: &node
  build: { context: .., dockerfile: deploy/Dockerfile }
  restart: unless-stopped # also until the servers are up
  stop_grace_period: 30s
  init: true
  depends_on: [database, redis, minio]
  environment:
    AUDITD_ADMIN_TOKEN: ${ADMIN_TOKEN:?set it in deploy/.env}
    AUDITD_DATABASE: mysql://auditd:${DATABASE_PASSWORD:?set it in deploy/.env}@database/auditd
    AUDITD_REDIS: redis://redis:6379
    AUDITD_S3: http://auditd:${MINIO_PASSWORD:?set it in deploy/.env}@minio:9000/auditd
    AUDITD_PUBLIC_URL: ${PUBLIC_URL:-http://127.0.0.1:8080}

services:
  api:
    <<: *node
    command: [serve, --role, api]
    ports: ["127.0.0.1:8080:8080"]
  worker:
    <<: *node
    command: [serve, --role, worker]
    deploy: { replicas: 2 }

  database:
    image: mariadb:10.11
    restart: unless-stopped
    environment:
      MARIADB_DATABASE: auditd
      MARIADB_USER: auditd
      MARIADB_PASSWORD: ${DATABASE_PASSWORD}
      MARIADB_RANDOM_ROOT_PASSWORD: "yes"
    volumes: ["database:/var/lib/mysql"]
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction]
    volumes: ["redis:/data"]
  minio:
    image: ${MINIO_IMAGE:-minio/minio}
    restart: unless-stopped
    command: [server, /data]
    environment:
      MINIO_ROOT_USER: auditd
      MINIO_ROOT_PASSWORD: ${MINIO_PASSWORD}
    volumes: ["minio:/data"]

volumes: { database: {}, redis: {}, minio: {} }
