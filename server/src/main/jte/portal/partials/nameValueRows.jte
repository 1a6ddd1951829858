@import dev.belay.server.portal.NameValueRows
@import gg.jte.Content
@import java.util.stream.Stream
@param NameValueRows rows
@param String name
@param String legend
@param String namePlaceholder
@param Content hint
<fieldset class="name-value-rows">
  <legend>${legend} <span class="muted">${hint}</span></legend>
  @for(NameValueRows.Row row : Stream.concat(rows.rows().stream(), Stream.of(new NameValueRows.Row("", "", false))).toList())
    <div class="name-value-row">
      <input name="${name}_name" value="${row.name()}" aria-label="Name of the ${name}" placeholder="${namePlaceholder}" readonly="${row.isHidden()}" autocomplete="off" spellcheck="false" autocapitalize="off">
      <input name="${name}_value" value="${row.value()}" aria-label="Value of the ${name}" placeholder="${row.isHidden() ? "Hidden. Leave empty to keep it." : "Value"}" autocomplete="off" spellcheck="false" autocapitalize="off">
      <button type="button" data-remove-row>Remove</button>
    </div>
  @endfor
  <button type="button" data-add-row>Add a ${name}</button>
</fieldset>
