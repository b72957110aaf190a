# PostgreSQL, Redis and civiq, for a proxy on the host. docs/guides/deployment.md says what goes in .env.
name: civiq

x-civiq: &civiq
  build: ..
  restart: unless-stopped
  env_file: .env
  environment:
    DATABASE_URL: postgres://civiq:${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD in .env}@database/civiq
    REDIS_URL: redis://redis
    # The host's proxy reaches the container from Docker's own networks, unless .env names others.
    CIVIQ_PROXIES: ${CIVIQ_PROXIES:-172.16.0.0/12,192.168.0.0/16}
  volumes: [home:/data]

services:
  web:
    <<: *civiq
    ports: ["127.0.0.1:8000:8000"]
    depends_on:
      database: { condition: service_healthy }
      redis: { condition: service_started }
    healthcheck:
      test: [CMD, python, -c, "import socket; socket.create_connection(('127.0.0.1', 8000))"]
      start_period: 2m
      interval: 10s

  # These start after the web server, which migrates the database.
  worker:
    <<: *civiq
    command: [civiq, work]
    depends_on: { web: { condition: service_healthy } }
  scheduler:
    <<: *civiq
    command: [civiq, schedule]
    depends_on: { web: { condition: service_healthy } }

  database:
    image: postgres:16
    restart: unless-stopped
    # Its log would otherwise quote the rows of a statement that fails.
    command: [postgres, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    environment:
      POSTGRES_USER: civiq
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, civiq]
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped

volumes:
  home:
  database:
