package dev.belay.server.console;

import dev.belay.internal.apikey.ApiKeyService;
import dev.belay.model.OperationException;
import dev.belay.server.http.HttpStatusException;
import dev.belay.server.web.FlashMessage;
import dev.belay.server.web.PageRequestContext;
import dev.belay.server.web.PageResponse;

/** The console pages that list, create and revoke API keys. */
record ApiKeyPages(ApiKeyService apiKeys) {
  private static final String LIST_PATH = "/console/keys";

  PageResponse listKeys(PageRequestContext request) {
    return PageResponse.ofTemplate("console/apiKeys")
        .with("page", apiKeys.listKeys(request.parsePagination()));
  }

  PageResponse showForm() {
    return createFormPage(ApiKeyForm.DEFAULTS);
  }

  PageResponse createKey(PageRequestContext request) {
    ApiKeyForm form = ApiKeyForm.parse(request);
    ApiKeyService.CreatedKey created;
    try {
      created =
          apiKeys.createKey(
              form.name(), form.parseRole(), form.destinations(), form.parseLifetime());
    } catch (OperationException exception) {
      return FormErrors.of(exception).showOn(createFormPage(form));
    }
    return PageResponse.ofTemplate("console/apiKeyCreated")
        .with("key", created.key())
        .with("token", created.token().reveal())
        .withRepeatResponse(FlashMessage.KEY_ALREADY_CREATED.redirectTo(LIST_PATH));
  }

  PageResponse revokeKey(PageRequestContext request) {
    if (apiKeys.revokeKey(request.getPathParameter("id")).isEmpty()) {
      throw HttpStatusException.notFound("API key");
    }
    return FlashMessage.KEY_REVOKED.redirectTo(LIST_PATH);
  }

  private PageResponse.Page createFormPage(ApiKeyForm form) {
    return PageResponse.ofTemplate("console/newApiKey")
        .with("form", form)
        .with("pullDestinationNames", apiKeys.listPullDestinationNames());
  }
}
