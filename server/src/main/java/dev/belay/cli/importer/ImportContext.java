package dev.belay.cli.importer;

/** What the importers of one run share. */
record ImportContext(
    SvixReader svix,
    BelayTarget belay,
    SecretsFile secrets,
    ImportState state,
    ImportReport report) {}
