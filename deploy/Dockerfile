# From the top of the repository: docker build -f deploy/Dockerfile -t auditd .
FROM golang:1.26-bookworm AS build
RUN apt-get update && apt-get install -y --no-install-recommends libtesseract-dev libleptonica-dev
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN go build -trimpath -o /auditd ./cmd/auditd
# To use a mirror: --build-arg npm_config_registry=URL
ARG npm_config_registry
RUN /auditd ocr install --ocr-dir /opt/moderation

FROM debian:bookworm-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates ffmpeg libtesseract5 tesseract-ocr-eng tesseract-ocr-chi-sim tesseract-ocr-chi-tra \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --system --create-home --home-dir /var/lib/moderation moderation
COPY --from=build /auditd /usr/local/bin/auditd
COPY --from=build /opt/moderation /opt/moderation
USER moderation
ENV AUDITD_DATA=/var/lib/moderation AUDITD_OCR_DIR=/opt/moderation AUDITD_LISTEN=0.0.0.0:8080
VOLUME /var/lib/moderation
EXPOSE 8080
ENTRYPOINT ["auditd"]
CMD ["serve"]
