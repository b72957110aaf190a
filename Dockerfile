FROM python:3.11-slim

WORKDIR /source
# .dockerignore lists what this copies: the source, and nothing else that lies in a checkout.
COPY . .
# The lock file also pins the tools for testing, so it only constrains what is installed.
RUN grep -E '^[a-z0-9]' requirements.lock | sed 's/ \\$//' > /tmp/pins \
    && pip install --no-cache-dir --constraint /tmp/pins . \
    && useradd --system --create-home civiq \
    && install --directory --owner civiq --mode 700 /data

USER civiq
WORKDIR /data
ENV CIVIQ_HOME=/data
VOLUME /data
EXPOSE 8000
CMD ["civiq", "serve", "--host", "0.0.0.0"]
