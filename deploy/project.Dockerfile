# cindex with your migrations, for the Helm chart. The folder of migrations is the context:
#
#   docker build -f deploy/project.Dockerfile -t my-indexes:1 path/to/migrations
ARG CINDEX_IMAGE=cindex
FROM $CINDEX_IMAGE
COPY --chown=65532:65532 . /project/migrations
