# From the repository's root: docker build -f deploy/Dockerfile -t belay:0.1.0 .
FROM maven:3.10-eclipse-temurin-25 AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/root/.m2 \
    mvn -B -q -Dquick -Dmaven.test.skip -pl dist -am package \
 && mkdir /opt/belay \
 && tar -xzf dist/target/belay-*.tar.gz -C /opt/belay --strip-components=1

FROM eclipse-temurin:25-jre
COPY --from=build /opt/belay /opt/belay
ENV BELAY_CACHE=/opt/belay/cache
# The first run creates the class data sharing archive, which every container then uses.
RUN ln -s /opt/belay/bin/belay /usr/local/bin/belay \
 && belay --version \
 && chmod -R a+rX "$BELAY_CACHE" \
 && groupadd --gid 10001 belay \
 && useradd --uid 10001 --gid belay --home-dir /var/lib/belay --no-create-home belay \
 && install -d -o belay -g belay -m 0700 /var/lib/belay
# Numeric ids let Kubernetes verify runAsNonRoot.
USER 10001:10001
WORKDIR /var/lib/belay
VOLUME /var/lib/belay
EXPOSE 8080 8081
ENTRYPOINT ["belay"]
CMD ["serve"]
