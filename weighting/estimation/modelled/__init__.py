"""Give every group a figure on every item, from what people answered on other items."""
