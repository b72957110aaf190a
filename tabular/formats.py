"""List the formats in which a table can be read. Forms import this, so it loads no library."""

# Each reader is imported on use, so that reading a CSV file does not load openpyxl and pyreadstat.
READERS = {
    (".csv", ".tsv", ".tab", ".txt", ""): ("CSV", "tabular.csv_reader:read_delimited"),
    (".xlsx", ".xlsm"): ("an Excel workbook", "tabular.excel:read_excel"),
    (".xls", ".ods"): ("a workbook", "tabular.xls_ods_reader:read_xls_or_ods"),
    (".sav", ".zsav"): ("an SPSS file", "tabular.spss_stata_reader:read_spss"),
    (".dta",): ("a Stata file", "tabular.spss_stata_reader:read_stata"),
    (".parquet", ".pq"): ("a Parquet file", "tabular.parquet:read_parquet"),
}
SUFFIXES = tuple(suffix for suffixes in READERS for suffix in suffixes)
NAMES = "CSV, TSV, Excel, OpenDocument, SPSS, Stata or Parquet"
