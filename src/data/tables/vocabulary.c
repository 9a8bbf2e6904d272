#include "data/tables/vocabulary.h"

#include <pthread.h>
#include <string.h>
#include <xxhash.h>

#include "base/numbers.h"

// In lower case and without accents. English comes first. Names that are also common words, such as
// Rose or Brown, are left out.
static const struct {
    unsigned roles;
    const char *words; // each followed by a space
} lists[] = {
    {WORD_PERSON,
     "patient pt person individual subject subj participant respondent donor customer cust "
     "client user usr member employee emp staff worker student pupil teacher instructor doctor "
     "physician clinician surgeon nurse therapist provider driver rider passenger guest tenant "
     "resident citizen voter applicant candidate borrower holder owner buyer seller salesperson "
     "salesman rep agent manager supervisor author contact recipient sender beneficiary payee "
     "payer guardian spouse kin player speaker caller subscriber insured claimant officer inmate "
     "login assignee reviewer who patientin kunde kundin mitarbeiter benutzer nutzer mitglied "
     "teilnehmer schuler arzt inhaber versicherte personal personne utilisateur employe salarie "
     "eleve etudiant medecin membre titulaire paciente persona cliente usuario empleado alumno "
     "estudiante medico socio titular paziente utente dipendente studente pessoa funcionario "
     "aluno klant gebruiker medewerker kund pacjent klient hasta musteri пациент "
     "пациента клиент клиента сотрудник сотрудника "
     "пользователь пользователя 患者 客户 顾客 顧客 用户 "
     "员工 学生 会员 社員 환자 고객 "},
    {WORD_ACCOUNT,
     "account acct acc card creditcard cc policy license licence tax national security insurance "
     "record chart badge household family membership loan medicare medicaid health identity "
     "document device cookie plate registration konto karte steuer versicherung versicherten "
     "ausweis fall matrikel compte carte dossier secu securite cuenta tarjeta documento conto "
     "carta conta cartao rekening счет счета карты 账号 账户 卡号 口座 "
     "계좌 "},
    {WORD_CONTACT,
     "email mail phone telephone tel mobile cellphone fax whatsapp ssn iban passport mrn npi nhs "
     "nino imei ip ipv address addr street telefon handy rufnummer adresse anschrift strasse "
     "reisepass personnummer courriel portable nir correo telefono movil celular direccion "
     "domicilio pasaporte dni nie nif curp rut cedula cellulare indirizzo fiscale telefone "
     "endereco morada cpf telefoon adres adress bsn cpr pesel aadhaar aadhar eposta "
     "телефон телефона почта адрес паспорт паспорта "
     "снилс инн 电话 電話 手机 邮箱 邮件 メール メールアドレス "
     "地址 住址 住所 身份证 전화 이메일 주소 주민등록 "},
    {WORD_THING,
     "product item article sku upc ean isbn barcode brand model category class species genus "
     "breed variety gene protein snp enzyme compound drug city town village county state "
     "province region country district borough zone area neighborhood neighbourhood place "
     "location site station airport port route line river lake park university school college "
     "hospital clinic ward department dept team club company firm vendor supplier warehouse "
     "depot plant factory facility building room machine sensor detector instrument batch lot "
     "part film movie album song book course project campaign experiment diagnosis icd version "
     "file filename image color colour produkt artikel stadt ort land abteilung firma produit "
     "ville commune pays producto ciudad pais provincia prodotto citta produto cidade stad "
     "gemeente город товар 城市 商品 产品 "},
    {WORD_OUTLET | WORD_THING,
     "shop store branch outlet filiale laden magasin boutique tienda sucursal negozio loja "
     "winkel магазин 门店 店舗 "},
    {WORD_NAME, "name nom nombre nome naam namn navn nimi nazwa ad adi 名称 "},
    {WORD_OWN_NAME,
     "surname forename nickname username fname lname initials vorname nachname familienname "
     "prenom apellido apellidos cognome sobrenome apelido voornaam achternaam fornamn efternamn "
     "fornavn etternavn efternavn etunimi sukunimi imie nazwisko jmeno prijmeni soyad soyadi "
     "isim имя фамилия отчество фио ονομα επωνυμο 姓名 氏名 "
     "名前 名字 이름 성명 الاسم नाम "},
    {WORD_NAME_PART,
     "first last middle given full family maiden birth nick legal real display preferred mother "
     "father parent child famille complet completo "},
    {WORD_ID, "id ids uid uuid guid identifier identification identifiant identificador kennung "},
    {WORD_NUMBER,
     "no nr num nbr number code key ref reference hash token nummer numero numer codigo codice "
     "kod номер код 编号 号 号码 番号 번호 "},
    {WORD_FILLER, "e s de del du la le da do di des der the line social sozial sociale electronico "
                  "home work primary "},
    {WORD_AMOUNT,
     "salary income wage pay price cost amount total sum balance revenue sales profit budget "
     "value population count size bytes time timestamp ts epoch date position pos start end "
     "frequency energy seed "},
    {WORD_NOTE,
     "note notes comment comments remark remarks feedback memo message text freetext narrative "
     "reason complaint review other bemerkung bemerkungen kommentar notiz notizen anmerkung "
     "commentaire commentaires remarque remarques comentario comentarios observaciones notas "
     "commento observacoes opmerking opmerkingen uwagi комментарий "
     "примечание 备注 備考 비고 "},
    {WORD_GIVEN_NAME,
     "aaron abdul abigail adam adrian ahmed ahmad aisha alan albert alberto alejandro alessandro "
     "alex alexander alexandra alexis alfred ali alice alicia allison amanda amelia amir amit "
     "amy ana anders andre andrea andreas andrew andrzej angela anil anita ann anna anne anthony "
     "antoine antonio arjun arthur ashley astrid ava barbara beatriz ben benjamin bernard beth "
     "betty beverly bill bob bobby bradley brandon brenda brian brittany bruce bruno bryan "
     "camille carl carla carlos carmen carol caroline carolyn catherine charles charlie "
     "charlotte cheryl chiara chloe chris christian christina christine christopher cindy claire "
     "clara claudia craig cynthia dan daniel daniela danielle dave david deborah debra deepak "
     "denise dennis derek diana diane diego dieter dmitri donald donna doris dorothy douglas "
     "dylan eduardo edward elena elizabeth ella ellen emily emma eric erik erin ethan eugene eva "
     "eve evelyn fatima felix fernando francesca francesco francisco francois frank fred gabriel "
     "gabriela gary george gerald giovanni giulia giuseppe gloria grace greg gregory hannah hans "
     "harold harry hassan heather heidi helen helga henry hiroshi hugo hussein ian ibrahim igor "
     "ines ingrid irene irina isabel isabella isabelle ivan jack jacob jacqueline jacques james "
     "jamie jan jane janet janice jason javier jean jeff jeffrey jennifer jeremy jerry jesse "
     "jessica jim joan joao joe johan johannes john jonas jonathan jorge jose joseph joshua "
     "joyce juan judith judy julia julie jurgen justin karen karin karl katarzyna kate katherine "
     "kathleen kathryn katie kayla keith kelly kenji kenneth kevin kimberly klaus kyle larry "
     "lars laura lauren lawrence lea lena leo leon liam linda lisa lori louis louise luca lucas "
     "lucia lucy luis lukas luke manuel marc marco margaret maria marie marilyn mario mark marta "
     "martha martin mary mateo matteo matthew megan mehmet mei melissa mia michael michel "
     "michelle miguel mike mohamed mohammad mohammed monica monika muhammad mustafa nancy "
     "natalia natalie nathalie nathan nicholas nicolas nicole nina noah olga oliver olivia omar "
     "oscar pablo pamela paolo patricia patrick paul paula pedro peter petra philip philippe "
     "pierre piotr pooja priya rachel rafael rahul raj rajesh ralph ramesh randy ravi raymond "
     "rebecca ricardo richard rita robert roberto roger ronald roy russell ruth ryan sabine sam "
     "samantha samuel sandra sanjay sara sarah scott sean sebastian sergei sergio shannon sharon "
     "shirley silvia simon sofia sophia sophie stefan stephanie stephen steve steven sunil susan "
     "susanne sven takashi tammy tatiana teresa terry theresa thomas tiffany tim timothy tina "
     "tobias todd tom tomasz tony tracy travis tyler ursula valentina valerie vanessa victor "
     "vincent vladimir walter wayne wei wendy william wolfgang yuki yusuf zachary zoe "},
    {WORD_SURNAME,
     "adams ahmed ali allen almeida alvarez andersen anderson andersson bailey baker bakker "
     "barnes bauer becker bennett bernard bianchi brooks butler campbell carter castillo castro "
     "chavez chen choi clark coleman collins cooper costa cox cruz das davies davis diaz doe "
     "dubois dupont durand edwards evans fernandez ferreira fischer fisher flores foster garcia "
     "gomez gonzalez graham gupta gutierrez hansen harris hernandez hoffmann howard huang hughes "
     "ito ivanov jackson jansen jenkins jensen jimenez johansson johnson jones kaya kelly khan "
     "kim kobayashi koch kowalski kumar larsen lee lefebvre lewis li lin liu lopez martin "
     "martinez mendoza meyer miller mitchell moore morales moreau moreno morgan morris mueller "
     "muller murphy myers nakamura nelson nguyen nielsen nilsson novak nowak okafor oliveira "
     "olsen ortiz parker patel pereira perez perry peterson petrov phillips powell ramirez ramos "
     "reddy reed reyes richardson richter rivera roberts robinson rodriguez rogers romero ross "
     "rossi ruiz russo sanchez sanders santos sato schmidt schneider schulz scott shah sharma "
     "silva singh smith sousa stewart sullivan suzuki takahashi tanaka taylor thomas thompson "
     "torres tran turner wagner walker wang watanabe watson weber williams wilson wong wright wu "
     "yamamoto yang yilmaz zhang zhao zhou "},
    {WORD_TITLE, "mr mrs ms miss dr prof herr frau mme mlle sra "},
    {WORD_STREET,
     "street st road rd avenue ave lane ln drive dr boulevard blvd way court ct place pl square "
     "terrace close crescent highway hwy parkway apt suite box rue chemin allee via viale piazza "
     "calle avenida rua ulica ul улица ул "},
};

enum { SLOTS = 4096 }; // over twice the number of words

typedef struct {
    const char *word; // NULL in an empty slot
    size_t length;
    unsigned roles;
} Entry;

static Entry entries[SLOTS];

// The word's entry, or the empty one where it belongs.
static Entry *find_entry(const char *word, size_t length) {
    for (size_t slot = XXH3_64bits(word, length) % SLOTS;; slot = (slot + 1) % SLOTS) {
        Entry *entry = &entries[slot];
        if (!entry->word || (entry->length == length && memcmp(entry->word, word, length) == 0))
            return entry;
    }
}

static void enter_words(void) {
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (const char *word = lists[i].words; *word; word = strchr(word, ' ') + 1) {
            const size_t length = strcspn(word, " ");
            Entry *entry = find_entry(word, length);
            *entry = (Entry){word, length, entry->roles | lists[i].roles};
        }
}

unsigned vocabulary_roles(const char *word, size_t length) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, enter_words);
    return find_entry(word, length)->roles;
}
