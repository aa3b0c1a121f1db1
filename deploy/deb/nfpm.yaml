# scripts/deb fills in the variables and the folder $STAGE.
name: moderation # Debian's package auditd is the Linux audit daemon
version: ${VERSION}
version_schema: none
arch: ${ARCH}
section: web
maintainer: ${MAINTAINER}
homepage: https://github.com/moderation/moderation
license: MIT
description: |
  Content moderation for text, pictures and video, in Chinese and English
  The command auditd scans files, and as a service takes articles through
  audit, human review and a scheduled time to a published page.
depends:
  - ${LIBRARIES}
  - ca-certificates
  - ffmpeg
  - passwd
  - tesseract-ocr-chi-sim
  - tesseract-ocr-chi-tra
  - tesseract-ocr-eng
umask: 0o022
# The data folder and the token are no part of the package, so dpkg never removes them.
contents:
  - { src: "${STAGE}/auditd", dst: /usr/bin/auditd, expand: true, file_info: { mode: 0755 } }
  - { src: deploy/moderation.service, dst: /usr/lib/systemd/system/moderation.service }
  - { src: deploy/config.toml, dst: /etc/moderation/config.toml, type: config }
  - { src: "${STAGE}/bash", dst: /usr/share/bash-completion/completions/auditd, expand: true }
  - { src: "${STAGE}/zsh", dst: /usr/share/zsh/vendor-completions/_auditd, expand: true }
  - { src: "${STAGE}/fish", dst: /usr/share/fish/vendor_completions.d/auditd.fish, expand: true }
  - { src: "${STAGE}/copyright", dst: /usr/share/doc/moderation/copyright, expand: true }
  - { src: CHANGELOG.md, dst: /usr/share/doc/moderation/CHANGELOG.md }
  - { src: docs/*.md, dst: /usr/share/doc/moderation/docs/ }
scripts:
  postinstall: deploy/deb/postinst
  preremove: deploy/deb/prerm
  postremove: deploy/deb/postrm
