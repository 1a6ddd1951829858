@import gg.jte.Content
@param boolean readOnly
@param String name
@param String label
@param String text
@param int rowCount
@param String placeholder
@param Content hint
<div class="field">
  <label for="${name}-field">${label}</label>
  <%-- An HTML parser drops a textarea's first line break. --%>
  <div class="code-field"><textarea id="${name}-field" name="${name}" rows="${Math.clamp(text.lines().count() + 1, rowCount, 30)}" wrap="off" placeholder="${readOnly ? "None" : placeholder}" readonly="${readOnly}" aria-describedby="${name}-hint" autocomplete="off" spellcheck="false" autocapitalize="off">${"\n" + text}</textarea></div>
  <small class="muted small" id="${name}-hint">${hint}</small>
</div>
