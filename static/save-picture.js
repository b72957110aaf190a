// Turn a chart's SVG file into a PNG, which messaging apps accept. The browser draws it, since it
// has fonts for the reader's language and the server may have none.
const SCALE = 2;

for (const button of document.querySelectorAll("[data-picture]")) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    const chart = new Image();
    chart.src = button.dataset.picture;
    await chart.decode();
    const canvas = document.createElement("canvas");
    canvas.width = SCALE * chart.width;
    canvas.height = SCALE * chart.height;
    canvas.getContext("2d").drawImage(chart, 0, 0, canvas.width, canvas.height);
    const link = document.createElement("a");
    link.download = `${new URL(chart.src).pathname.split("/").at(-2)}.png`;
    link.href = canvas.toDataURL("image/png");
    link.click();
  });
}
