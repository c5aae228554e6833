# Build from the project's root: docker build -f compose/Dockerfile -t countersign .
FROM maven:3.9-eclipse-temurin-17 AS build
RUN apt-get update && apt-get install -y --no-install-recommends npm
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/root/.m2 mvn -B -q -Dmaven.test.skip=true package \
 && mkdir /opt/countersign \
 && tar -xzf cli/target/countersign-*.tar.gz -C /opt/countersign --strip-components=1

FROM eclipse-temurin:17-jre
RUN apt-get update && apt-get install -y --no-install-recommends curl && rm -rf /var/lib/apt/lists/* \
 && useradd --system --uid 10001 --home-dir /var/lib/countersign countersign \
 && install -d -o countersign -m 755 /var/lib/countersign /var/lib/countersign/plan /var/lib/countersign/public \
 && install -d -o countersign -m 700 /var/lib/countersign/secrets
COPY --from=build /opt/countersign /opt/countersign
ENV PATH=/opt/countersign/bin:$PATH COUNTERSIGN_HOME=/var/lib/countersign
USER countersign
EXPOSE 8420
ENTRYPOINT ["countersign"]
CMD ["serve"]
