"""The SQLite file under libraries, lessons and studies. All of CalcMap's SQL is in this package."""
