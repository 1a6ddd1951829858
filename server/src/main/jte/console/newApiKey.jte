@import dev.belay.internal.access.Role
@import dev.belay.internal.apikey.ApiKeyService
@import dev.belay.server.console.ApiKeyForm
@import dev.belay.server.console.FormErrors
@import dev.belay.server.web.PageLayout
@import java.util.List
@param PageLayout layout
@param ApiKeyForm form
@param List<String> pullDestinationNames
@param FormErrors errors = FormErrors.NONE
@template.partials.page(layout = layout, title = "Create an API key", body = @`
  @template.partials.form(layout = layout, action = "/console/keys/_new", cssClasses = "card padded stack narrow", body = @`
    @template.console.partials.formErrors(errors)
    <label>Name<input name="name" value="${form.name()}" maxlength="${ApiKeyService.MAX_NAME_LENGTH}" required autofocus="${errors.messages().isEmpty()}" autocomplete="off"><small>The person or the program that will use it. The audit log shows this name.</small></label>
    <fieldset class="stack tight">
      <legend>Role</legend>
      @for(Role role : Role.values())
        <label><input type="radio" name="role" value="${role.toString()}" checked="${role.toString().equals(form.roleName())}" required><span><strong>${role.toString()}</strong><small class="row-detail">${ApiKeyForm.describeRole(role)}@if(role == Role.CONSUMER && pullDestinationNames.isEmpty()) First add a destination with <code>pull: true</code>.@endif</small></span></label>
      @endfor
    </fieldset>
    @if(!pullDestinationNames.isEmpty())
      <fieldset class="choices">
        <legend>Destinations <span class="muted">Only for the role consumer.</span></legend>
        @for(String name : pullDestinationNames)
          <label><input type="checkbox" name="destinations" value="${name}" checked="${form.destinations().contains(name)}">${name}</label>
        @endfor
      </fieldset>
    @endif
    <label>Expires<select name="expires_in">
      @for(int dayCount : List.of(7, 30, 90, 365))
        <option value="${dayCount}d" selected="${form.lifetime().equals(dayCount + "d")}">In ${dayCount} days</option>
      @endfor
      <option value="${ApiKeyForm.NO_EXPIRY}" selected="${form.lifetime().equals(ApiKeyForm.NO_EXPIRY)}">Never</option>
    </select></label>
    <div class="row"><button class="primary">Create key</button><a class="button" href="/console/keys">Cancel</a></div>
  `)
`)
