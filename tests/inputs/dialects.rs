//! Text tables as people save and type them.

use crate::support::{AUC, binary, csv, project};

#[test]
fn each_way_of_saving_gives_the_clean_files_result() {
    let header = "id,y_true,y_pred,y_score";
    let clean = binary(header, "$i,$T,$P,$s");
    let european = clean.replace(',', ";").replace('.', ",");
    let saved = [
        european.clone(),
        format!("sep=;\n{european}"),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace('\n', "\r"),
        clean.trim_end().to_owned(),
        clean.replace('\n', "\n\n,,,\n  \n"),
        clean.replace(',', "\t"),
        clean.replace(',', " | "),
        clean.replace(',', "   "),
        clean.replace('\n', ",\n"),
        format!("Predictions\nChurn, March; final\n\n{clean}"),
        format!("Model run 7,,,\n,,,\n{clean}"),
        format!("# seed=1, lr=0.1, depth=3, notes=none\n{clean}"),
        binary(header, "$i,$T,$P,$s,"),
        binary(header, " \"$i\" , \"$T\" ,\u{a0}$P, $s "),
        binary(header, "$i,$T,$P,\"$s\"").replace('.', ","),
        binary(header, "$i,$T,$P,$s0%").replace("0.", ""),
        binary(header, "$i,$T,$P,$sE+00"),
        binary("id,y_true,заметка,y_pred,y_score", "$i,$T,\"a \"\"b\"\",\nc\",$P,$s"),
        binary("id,y_true,size,y_pred,y_score", "$i,$T,5\" disk\0,$P,$s"),
        binary("\"id\" \"y_true\" \"y_pred\" \"y_score\"", "\"r$i\" $i \"$T\" \"$P\" $s"),
        clean.replace("\n3,", &format!("\n{header}\n3,")),
    ];
    let wanted = csv("", &clean).build().has("roc_auc", AUC).values();
    for text in saved {
        println!("{text}");
        assert_eq!(csv("", text).build().values(), wanted);
    }
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let wide: Vec<u8> = format!("\u{feff}{european}").encode_utf16().flat_map(order).collect();
        assert_eq!(csv("", wide).build().values(), wanted);
    }
}

#[test]
fn another_encoding_must_be_named() {
    let (table, ..) = encoding_rs::WINDOWS_1251.encode("y_true,y_pred\nда,да\nнет,да\n");
    csv("", &table).is_refused(&["runs/m.csv: line 2, column \"y_true\"", "encoding: "]);
    csv("encoding: windows-1251", &table).build().has_classes(&["да", "нет"]);
    let unmarked: Vec<u8> = "y_true,y_pred\n1,1\n0,1\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    project("").with("runs/predictions.csv", &unmarked).is_refused(&["encoding: utf-16le"]);
    csv("encoding: utf-16le", unmarked).build().has("accuracy", 0.5);
}

#[test]
fn damaged_rows_are_refused_with_their_line() {
    let damaged = [
        ("1,1,.9\r\n\r\n0,", "line 4: the row is truncated"),
        ("1,1,.9\n0,1,0,8\n", "line 3: the row has 4 cells, and the header has 3"),
        ("1,1,0,9\n0,1,0,8\n", "line 2: the row has 4 cells"),
        ("1,\"1,.9\n0,1,.8\n", "line 2: a quotation mark is opened and never closed. Close it or remove it"),
        ("\"1\n\",1,.9\n,1,.8\n", "line 4, column \"y_true\": the cell is empty"),
        ("1,1,.9\nTotal: 1 row\n", "line 3"),
        ("", "the table has no rows"),
    ];
    for (rows, cause) in damaged {
        csv("", format!("y_true,y_pred,y_score\n{rows}")).is_refused(&[&format!("runs/m.csv: {cause}")]);
    }
    csv("", "").is_refused(&["runs/m.csv: the table has no rows"]);
}
