"""A synthetic class, and its files as an LMS or a spreadsheet would write them."""

import io
import zipfile

from openpyxl import Workbook

from grader.lms.models import Student

ONE = Student("00123", "Student One", "one@example.edu", "101")
TWO = Student("00124", "Estudante Três Ações", "two@example.edu")
TWIN_A = Student("00125", "Student Twin", "twin.a@example.edu")
TWIN_B = Student("00126", "Student Twin", "twin.b@example.edu")
CLASS = [ONE, TWO, TWIN_A, TWIN_B]

WORKSHEETS = {
    "en": """\
Identifier,"Full name","Email address",Status,Grade,"Maximum grade","Grade can be changed",\
"Last modified (submission)","Last modified (grade)","Feedback comments"
"Participant 4711","Student One",one@example.edu,Submitted,,10.00,Yes,\
"Wednesday, 10 March 2027, 11:58 PM",-,Earlier remark
"Participant 4712","Student Twin",twin.a@example.edu,Submitted,3.00,10.00,No,\
"Thursday, 11 March 2027, 12:05 AM",-,
"Participant 4713","Student Twin",twin.b@example.edu,"No submission",4.00,10.00,Yes,-,-,
""",
    "pt": """\
\ufeffIdentificador,"Nome completo","Endereço de email",Status,Nota,"Nota máxima",\
"Nota pode ser alterada","Última modificação (envio)","Última modificação (nota)",\
"Comentários de feedback"
Participante4711,"Student One",one@example.edu,Enviado,,"10,00",Sim,\
"quarta-feira, 10 mar. 2027, 23:58",-,Earlier remark
Participante4712,"Student Twin",twin.a@example.edu,Enviado,"3,00","10,00",Não,\
"quinta, 11 de março de 2027, 00:05",-,
Participante4713,"Student Twin",twin.b@example.edu,"Nenhum envio","4,00","10,00",Sim,-,-,
""",
}

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz 1 (555),Lista 1 (556),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,5.00,20.00,(read only)
"One, Student",101,00123,one@example.edu,Section 1,4.50,,75.00
"Twin, Student",103,00125,ta,Section 1,,EX,
"Twin, Student",104,00126,tb,Section 1,,7.00,
"Student, Test",999,,0f3a9c,Section 1,,,
"""


def save(folder, content, name="table.csv", encoding="utf-8"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
    return path


def workbook(rows):
    book, buffer = Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(buffer)
    return buffer.getvalue()


def zipped(files, method=zipfile.ZIP_STORED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()
