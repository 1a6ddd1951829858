@import dev.belay.server.console.DefinitionForm
@import java.util.List
@param DefinitionForm form
@param List<String> names
@if(!names.isEmpty())
  @if(names.size() > 12)<input class="needs-script" type="search" data-filter-list="destination-choices" aria-label="Find a destination" placeholder="Find a destination" spellcheck="false" autocapitalize="off">@endif
  <fieldset class="choices" id="destination-choices">
    <legend>Destinations <span class="muted">Each receives this source’s events.</span></legend>
    @for(String name : names)
      <label><input type="checkbox" name="to" value="${name}" checked="${form.getValues("to").contains(name)}">${name}</label>
    @endfor
  </fieldset>
@endif
