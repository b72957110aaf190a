// A new study starts in the time zone of the browser that founds it.
const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
for (const select of document.querySelectorAll("select[name$=time_zone]")) {
  if (!select.value && [...select.options].some((option) => option.value === zone)) {
    select.value = zone;
  }
}
