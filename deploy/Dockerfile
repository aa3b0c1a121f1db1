# From the top of the repository: docker build -f deploy/Dockerfile -t auditd .
FROM golang:1.26-bookworm AS build
RUN apt-get update && apt-get install -y --no-install-recommends libtesseract-dev libleptonica-dev
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN go build -trimpath -o /auditd ./cmd/auditd

FROM debian:bookworm-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates ffmpeg libtesseract5 tesseract-ocr-eng tesseract-ocr-chi-sim \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --system --create-home --home-dir /var/lib/moderation moderation
COPY --from=build /auditd /usr/local/bin/auditd
USER moderation
ENV AUDITD_DATA=/var/lib/moderation AUDITD_LISTEN=0.0.0.0:8080
VOLUME /var/lib/moderation
EXPOSE 8080
ENTRYPOINT ["auditd"]
CMD ["serve"]
