@param String name
@param String label
@param String text
@param String pemLabel
@param String cssClasses = null
<label class="${cssClasses}">${label}<textarea name="${name}" rows="4" placeholder="-----BEGIN ${pemLabel}-----" autocomplete="off" spellcheck="false" autocapitalize="off">${text}</textarea></label>
