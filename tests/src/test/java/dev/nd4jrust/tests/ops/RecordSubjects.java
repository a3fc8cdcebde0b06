package dev.nd4jrust.tests.ops;

import dev.nd4jrust.tests.sweep.Subject;
import java.util.ArrayList;
import java.util.List;
import org.nd4j.linalg.api.buffer.DataType;

/** The records, as subjects of the sweep. */
public final class RecordSubjects {
    private RecordSubjects() {
    }

    /** One for each record of a call that succeeds and prints nothing, in FLOAT where the op takes that. */
    public static List<Subject> all() {
        List<Subject> subjects = new ArrayList<>();
        for (Records family : Records.families()) {
            for (OpRecord record : family.records()) {
                if (record.refusal == null && !record.name.startsWith("print_")) {
                    subjects.add(subject(family, record));
                }
            }
        }
        return subjects;
    }

    private static Subject subject(Records family, OpRecord record) {
        DataType type = record.floatTypes.contains(DataType.FLOAT) ? DataType.FLOAT : record.floatTypes.get(0);
        int largeScale = record.grows() && !record.skipped.contains(Check.LARGE) ? record.scaleOfLargeRun() : 1;
        return new Subject(family.familyName() + ": " + record, largeScale, record.costExponent, scale -> {
            OpCall call = record.call(type, scale);
            return call::repeatable;
        });
    }
}
