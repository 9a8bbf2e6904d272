#include "data/tables/vocabulary.h"

#include <pthread.h>
#include <string.h>
#include <xxhash.h>

#include "base/numbers.h"

// In lower case and without accents. Names that are also common words, such as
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
     "gemeente город товар 城市 商品 产品 title make maker manufacturer nation "
     "island "},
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
     "aaron abdul abigail adam aditya adrian agnieszka ahmad ahmed ahmet aisha alain alan alba "
     "albert alberto alejandro alessandro alessia alex alexander alexandra alexis alfonso alfred "
     "ali alice alicia allison alvaro amanda amelia amir amit amy ana ananya anders andre andrea "
     "andreas andrew andrzej angela anil anita anja anke ann anna anne annette anthony antje "
     "antoine antonia antonio arjun arnaud arthur ashley astrid ava axel ayse barbara bas "
     "beatriz ben benjamin bernard bernd beth betty beverly bill birgit bjorn bob bobby bradley "
     "bram brandon brenda brian brigitte brittany bruce bruno bryan camille carl carla carlos "
     "carmen carol caroline carolyn catherine celine charles charlie charlotte cheryl chiara "
     "chloe chris christa christian christina christine christopher cindy claire clara claudia "
     "craig cristina cynthia daan dan daniel daniela danielle dave david davide deborah debra "
     "deepak denise dennis derek diana diane diego dieter dirk dmitri dominique donald donna "
     "doris dorothy douglas dylan eduardo edward elena elif elisa elizabeth elke ella ellen "
     "emilia emily emine emma emre enrico enrique eric erik erika erin esther ethan eugene eva "
     "eve evelyn ewa fabio fatima fatma federico felix femke fernando florian francesca "
     "francesco francisco francois francoise frank franz fred friedrich gabriel gabriela gary "
     "george gerald gerd gerhard gilles giovanni gisela giulia giuseppe gloria grace greg "
     "gregory guillaume gunnar gunter hannah hans harold harry hassan heather heidi heike heinz "
     "helen helga helmut hendrik henk henri henry hiroshi holger horst hugo hussein ian ibrahim "
     "igor ines ingrid irene irina isabel isabella isabelle ivan jack jacob jacqueline jacques "
     "jaime jakob jakub james jamie jan jane janet janice jason javier jean jeff jeffrey "
     "jennifer jens jeremy jeroen jerry jesse jessica jesus jim joachim joan joao joaquin joe "
     "johan johannes john jonas jonathan jorg jorge jose josef joseph joshua joyce juan juana "
     "judith judy julia julie julien jurgen justin karen karin karina karl katarzyna kate "
     "katherine kathleen kathryn katie kayla keith kelly kenji kenneth kerstin kevin kimberly "
     "kiran klaus krzysztof kyle larry lars laura lauren laurent lawrence lea lena leo leon "
     "leonardo liam linda lisa lorenzo lori louis louise luca lucas lucia lucy luigi luis luisa "
     "lukas luke maarten magdalena malgorzata manfred manuel manuela marc marcel marcin marco "
     "marek margaret margarita maria marianne marie marilyn marina mario mark markus marta "
     "martha martin mary massimo mateo mathieu matteo matthew matthias megan mehmet mei melissa "
     "mercedes mia michael michel michele michelle miguel mikael mike mohamed mohammad mohammed "
     "monica monika muhammad murat mustafa nancy natalia natalie nathalie nathan neha nicholas "
     "nicolas nicole niels nils nina noah norbert olga oliver olivia olivier omar oscar pablo "
     "pamela paola paolo pascal patricia patrick paul paula pawel pedro peter petra philip "
     "philippe pierre pieter pilar piotr pooja priya rachel rafael rahul rainer raj rajesh ralph "
     "ramesh ramon randy raquel raul ravi raymond rebecca renata renate rene ricardo richard "
     "rita robert roberto rodrigo roger rohan rolf ronald roy ruben rudolf russell ruth ryan "
     "sabine salvatore sam samantha samuel sandra sanjay sanne sara sarah scott sean sebastian "
     "sergei sergio shannon sharon shirley silvia simon simone sofia sonia sophia sophie stefan "
     "stefano stephanie stephen steve steven sunil suresh susan susanne sven sylvie takashi "
     "tammy tatiana teresa terry theresa thiago thierry thomas tiffany tim timothy tina tobias "
     "todd tom tomasz tony tracy travis tyler ulrich ursula uwe valentina valerie vanessa "
     "veronica victor vijay vikram vincent vincenzo vitor vladimir walter wayne wei wendy werner "
     "willem william wolfgang xavier yuki yusuf yves zachary zeynep zoe александр "
     "алексей анастасия андрей анна виктор владимир "
     "дмитрий евгений екатерина елена иван ирина мария "
     "михаил наталья николай ольга павел светлана "
     "сергей татьяна юлия юрий "},
    {WORD_SURNAME,
     "adams aguilar ahmed alexander ali allen almeida alonso alvarez alves andersen anderson "
     "andersson araujo arslan aydin bailey baker bakker banerjee barbosa barnes bauer becker "
     "bell bennett berg bernard bianchi blanco boer bos brooks bruno bryant burns butler "
     "campbell cardoso carter carvalho castillo castro celik chatterjee chavez chen choi chopra "
     "clark cole coleman collins colombo conti cook cooper costa cox crawford cruz das davies "
     "davis delgado demir desai diaz dijk dixon doe dogan dubois dupont durand edwards ellis "
     "esposito evans fernandez ferrari ferreira fischer fisher flores fontaine foster fournier "
     "freeman garcia garnier gibson girard gomes gomez gonzalez gordon graham grant greco "
     "griffin gupta gutierrez hall hamilton hansen harris harrison hart hayes henderson "
     "hernandez hicks hoffmann holmes howard huang hughes hunter ito ivanov iyer jackson jain "
     "james jansen jenkins jensen jimenez johansson johnson jones joshi kapoor kaya kelly "
     "kennedy khan kim king klein kobayashi koch kowalski kulkarni kumar lambert lange larsen "
     "laurent lee lefebvre leroy lewis li lima lin lindberg liu lopes lopez marino marshall "
     "martin martinez martins mason mcdonald medina mehta meier meijer mendoza menon mercier "
     "meyer miller mitchell molina moore morales moreau moreno morgan morris mueller muller "
     "munoz murphy myers nair nakamura navarro nelson nguyen nielsen nilsson novak nowak okafor "
     "oliveira olsen ortega ortiz owens ozturk palmer parker patel pereira perez perry peterson "
     "petrov phillips porter powell price ramirez ramos rao reddy reed reyes reynolds ribeiro "
     "ricci richardson richter rivera roberts robinson rocha rodrigues rodriguez rogers romano "
     "romero ross rossi roux rubio ruiz russell russo sahin sanchez sanders santos sato schafer "
     "schmidt schmitz schneider schroder schulz scott serrano shah sharma shaw silva simmons "
     "simpson singh smit smith sousa souza stevens stewart sullivan suzuki takahashi tanaka "
     "taylor thomas thompson torres tran tucker turner vargas verma visser vries wagner walker "
     "wallace walsh wang ward warren watanabe watson webb weber williams wilson wolf wong wood "
     "woods wright wu yamamoto yang yildiz yilmaz young zhang zhao zhou 中村 井上 伊藤 "
     "佐々木 佐藤 加藤 吉田 小林 山口 山崎 山本 山田 木村 松本 清水 "
     "渡辺 田中 鈴木 高橋 "},
    {WORD_TITLE, "mr mrs ms miss dr prof herr frau mme mlle sra "},
    {WORD_STREET,
     "street st road rd avenue ave lane ln drive dr boulevard blvd way court ct place pl square "
     "terrace close crescent highway hwy parkway apt suite box rue chemin allee via viale piazza "
     "calle avenida rua ulica ul улица ул flat circle trail alley loop grove gardens mews "
     "marg nagar impasse quai corso strada vicolo contrada borgo largo camino paseo plaza pasaje "
     "calzada carretera callejon ronda alameda privada travessa praca estrada rodovia quadra "
     "aleja sokak cadde caddesi д пр пер "},
    {WORD_PLACE,
     "north south east west upper lower central new old san santa saint sao los las fort port "
     "mount lake beach bay hill hills heights springs falls valley river united islands republic "},
};

enum { SLOTS = 8192 }; // over twice the number of words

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
