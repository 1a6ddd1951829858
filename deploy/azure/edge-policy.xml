<policies>
  <inbound>
    <base />
    <rate-limit-by-key calls="${calls}" renewal-period="60" counter-key="@(context.Request.IpAddress)" />
    <set-header name="X-Forwarded-For" exists-action="override">
      <value>@(context.Request.IpAddress)</value>
    </set-header>
    <set-header name="X-Forwarded-Host" exists-action="override">
      <value>@(context.Request.OriginalUrl.Host)</value>
    </set-header>
    <!-- The Functions host decodes any other content type as text. The ingress function restores the original. -->
    <set-header name="Belay-Content-Type" exists-action="delete" />
    <choose>
      <when condition='@(context.Request.Headers.ContainsKey("Content-Type"))'>
        <set-header name="Belay-Content-Type" exists-action="override">
          <value>@(context.Request.Headers.GetValueOrDefault("Content-Type", ""))</value>
        </set-header>
      </when>
    </choose>
    <set-header name="Content-Type" exists-action="override">
      <value>application/octet-stream</value>
    </set-header>
    <!-- The host drops a chunked body. Reading it here forwards it with a Content-Length. -->
    <choose>
      <when condition='@(context.Request.Headers.ContainsKey("Transfer-Encoding"))'>
        <set-body>@(context.Request.Body.As&lt;byte[]&gt;())</set-body>
      </when>
    </choose>
  </inbound>
  <backend>
    <forward-request timeout="30" buffer-request-body="true" />
  </backend>
  <outbound>
    <base />
  </outbound>
  <on-error>
    <base />
  </on-error>
</policies>
