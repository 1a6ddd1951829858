@import dev.belay.model.sending.Endpoint
@import dev.belay.model.sending.OAuthSettings
@import dev.belay.model.sending.PortalAccess
@import dev.belay.server.http.Parameters
@import dev.belay.server.portal.NameValueRows
@import dev.belay.server.web.PageLayout
@import dev.belay.server.web.PageUrls
@param PageLayout layout
@param PortalAccess access
@param Endpoint endpoint
@param OAuthSettings oauth
@param NameValueRows parameterRows
@param boolean hasClientCertificate
@param String authority
@param String rejectedForm = null
@param Parameters input = Parameters.decode(null)
@param String errorMessage = null
!{String path = PageUrls.forEndpoint(endpoint.id()) + "/authentication";}
!{boolean showsStored = oauth != null && !"oauth".equals(rejectedForm);}
!{String grantType = showsStored ? oauth.grantType().getExternalName() : input.getFirst("grant_type");}
!{String authMethod = showsStored ? oauth.authMethod().getExternalName() : input.getFirst("auth_method");}
@template.portal.partials.endpointPage(layout = layout, access = access, endpoint = endpoint, section = "authentication", errorMessage = errorMessage, body = @`
  <div class="stack narrow">
    @template.portal.partials.settingCard(layout = layout, path = path, name = "oauth", title = "OAuth 2.0", isSet = oauth != null, rejectedForm = rejectedForm, description = "Each webhook has an access token from your authorization server.", fields = @`
      <label>Token URL<input type="url" name="token_url" value="${showsStored ? oauth.tokenUrl() : input.getFirst("token_url")}" placeholder="https://auth.example.com/token" required></label>
      <div class="two-columns">
        <label>Grant type<select name="grant_type">
          <option value="clientCredentials" selected="${!grantType.equals("refreshToken")}">Client credentials</option>
          <option value="refreshToken" selected="${grantType.equals("refreshToken")}">Refresh token</option>
        </select></label>
        <label>Client authentication<select name="auth_method">
          <option value="clientSecretBasic" selected="${authMethod.isEmpty() || authMethod.equals("clientSecretBasic")}">Secret in a header</option>
          <option value="clientSecretPost" selected="${authMethod.equals("clientSecretPost")}">Secret in the body</option>
          <option value="clientSecretJwt" selected="${authMethod.equals("clientSecretJwt")}">Signed JWT</option>
        </select></label>
      </div>
      <label>Client ID<input name="client_id" value="${showsStored ? oauth.clientId() : input.getFirst("client_id")}" required autocomplete="off" spellcheck="false" autocapitalize="off"></label>
      <label class="for-client-secret">Client secret<input type="password" name="client_secret" value="${input.getFirst("client_secret")}" autocomplete="new-password"><small>Secrets are never shown, so enter them again with every change.</small></label>
      <label class="for-refresh-token">Refresh token<input type="password" name="refresh_token" value="${input.getFirst("refresh_token")}" autocomplete="new-password"></label>
      @template.portal.partials.pemField(name = "private_key", label = "RSA private key", text = input.getFirst("private_key"), pemLabel = "PRIVATE KEY", cssClasses = "for-jwt")
      <label class="for-jwt">Key ID<input name="key_id" value="${input.getFirst("key_id")}" placeholder="Optional" spellcheck="false" autocapitalize="off"></label>
      <label>Scopes<input name="scopes" value="${showsStored ? String.join(" ", oauth.scopes()) : input.getFirst("scopes")}" placeholder="Optional, separated by spaces" spellcheck="false" autocapitalize="off"></label>
      @template.portal.partials.nameValueRows(rows = parameterRows, name = "parameter", legend = "Extra parameters", namePlaceholder = "Name", hint = @`For the token request, such as <code>audience</code>.`)
    `)
    @template.portal.partials.settingCard(layout = layout, path = path, name = "client-certificate", title = "Mutual TLS", isSet = hasClientCertificate, rejectedForm = rejectedForm, description = "Each connection presents a client certificate to your server.", fields = @`
      @template.portal.partials.pemField(name = "certificate", label = "Certificate chain", text = input.getFirst("certificate"), pemLabel = "CERTIFICATE")
      @template.portal.partials.pemField(name = "key", label = "Private key, which is never shown again", text = input.getFirst("key"), pemLabel = "PRIVATE KEY")
    `)
    @template.portal.partials.settingCard(layout = layout, path = path, name = "certificate-authority", title = "Certificate authority", isSet = authority != null, rejectedForm = rejectedForm, description = "Your own authority verifies your server, instead of the public ones.", fields = @`
      @template.portal.partials.pemField(name = "authority", label = "Certificates of the authority", text = authority == null || "certificate-authority".equals(rejectedForm) ? input.getFirst("authority") : authority, pemLabel = "CERTIFICATE")
    `)
  </div>
`)
