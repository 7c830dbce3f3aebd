// The frame to send lies in latches, and gated clocks stand in for enables. One signed counter is the whole bit
// timer. Delay compensation borrows the received word and the CRC-15, one adder serves both error counters,
// and the CRCs are cleared by shifting. The price is long paths, many of them to clock gates.
module can_controller (
  input  logic        clk,
  input  logic        rst,
  input  logic [3:0]  nom_prescale,
  input  logic [4:0]  nom_seg1,
  input  logic [3:0]  nom_seg2,
  input  logic [3:0]  nom_sjw,
  input  logic [3:0]  data_prescale,
  input  logic [3:0]  data_seg1,
  input  logic [2:0]  data_seg2,
  input  logic [2:0]  data_sjw,
  input  logic        tdc_enable,
  input  logic [4:0]  tdc_offset,
  input  logic        exception_enable,
  input  logic        monitor,
  input  logic        restricted,
  input  logic        can_rx,
  output logic        can_tx,
  input  logic        s_axis_tvalid,
  output logic        s_axis_tready,
  input  logic [31:0] s_axis_tdata,
  input  logic        s_axis_tlast,
  input  logic        tx_abort,
  output logic [2:0]  tx_result,
  input  logic        rx_busy,
  output logic        m_axis_tvalid,
  input  logic        m_axis_tready,
  output logic [31:0] m_axis_tdata,
  output logic        m_axis_tlast,
  output logic        m_axis_tuser,
  output logic [8:0]  tec,
  output logic [7:0]  rec,
  output logic [1:0]  fault_state,
  output logic [2:0]  last_error
);
  localparam logic [14:0] POLY15 = 15'h4599;
  localparam logic [16:0] POLY17 = 17'h1685B;
  localparam logic [20:0] POLY21 = 21'h102899;

  // One-hot states. Some cover several fields:
  //   integrating_q  also bus-off               suspend_q  the third bit of an intermission, and suspension
  //   reserved_q     res or r0                  crc_q      the stuff count and the CRC
  //   eof_q          also bits 2 to 8 of an error or overload delimiter
  logic integrating_q, idle_q, suspend_q, arbitration_q, format_q, reserved_q, brs_q, esi_q, length_q, data_q;
  logic crc_q, crc_delimiter_q, ack_q, ack_delimiter_q, eof_q, intermission_q, flag_q, wait_q;

  logic [4:0]  count_q;    // down from 31 in each field, without stuff bits
  logic [3:0]  words_q;    // with stuffs_q, it also counts towards the recovery from bus-off
  logic [2:0]  stuffs_q;
  logic [3:0]  history_q;  // the latest values
  logic [3:0]  recent_q;   // the same without stuff bits
  logic [3:0]  dlc_q;
  logic [1:0]  pauses_q;
  logic [31:0] word_q;
  logic        stuff_q, fdf_q, corrupt_q, tolerated_q, fast_q, sending_q, transmitter_q, tx_q;
  logic        passive_flag_q, error_flag_q, ack_owed_q, pending_q, marked_q, open_q;
  logic        fast_d, echo_differs;

  wire between = idle_q || suspend_q;
  wire quiet = between || integrating_q;
  wire in_frame = arbitration_q || format_q || reserved_q || brs_q || esi_q || length_q || data_q || crc_q;
  wire own_sof = idle_q && !tx_q;
  wire sending = sending_q || own_sof;
  wire transmitter = transmitter_q || own_sof;
  wire compensating = fast_q && sending_q && tdc_enable;
  wire passive = tec[7] || rec[7];
  wire listening = monitor || restricted;
  wire ready = pending_q && !marked_q && !listening;

  assign can_tx = tx_q || monitor;
  assign fault_state = {tec[8], !tec[8] && passive};
  assign s_axis_tready = !pending_q;

  // A multiplexer of OR-AND terms with one-hot selects, which maps to the smallest cells.
  function automatic logic pick(input logic [31:0] bits, input logic [4:0] index);
    logic [3:0] bytes;
    for (int n = 0; n < 4; n++) bytes[n] = &(bits[8*n+:8] | ~(8'd1 << index[2:0]));
    pick = &(bytes | ~(4'd1 << index[4:3]));
  endfunction

  // Bit timing

  logic [3:0] divider_q;
  logic [5:0] phase_q;  // signed: -1 in quantum 0, and lower in the last part of the bit before
  logic       level_q, may_sync_q, tick_clk, sample_clk;

  wire       tick = divider_q == (fast_q ? data_prescale : nom_prescale);
  wire       level = can_rx && (tx_q || !monitor);
  wire       value = compensating ? tx_q : level;
  wire [4:0] seg1 = fast_q ? {1'b0, data_seg1} : nom_seg1;
  wire [3:0] seg2 = fast_d ? {1'b0, data_seg2} : nom_seg2;
  wire [3:0] sjw = fast_q ? {1'b0, data_sjw} : nom_sjw;
  wire       middle = !phase_q[5];
  wire       last_part = phase_q[5] && !(&phase_q[4:0]);
  wire       fall = level_q && !level;
  wire       sync = fall && may_sync_q && !(fast_q && sending_q) && (tx_q || !middle);
  wire [5:0] jump = {2'b0, sync ? sjw : 4'd0} ^ {6{middle}};
  wire [5:0] moved = phase_q + jump + {5'd0, middle};
  wire [5:0] stepped = moved + 6'd1;
  wire       restart = moved[5] == middle || (sync && (quiet || (reserved_q && fdf_q)));
  wire       sample = tick && middle && !sync && stepped[4:0] == seg1;
  wire       start = tick && last_part && (restart || &moved[4:1]);

  clock_gate tick_gate (clk, rst || tick, tick_clk);
  clock_gate sample_gate (clk, rst || sample, sample_clk);

  always_ff @(posedge clk) divider_q <= rst || tick ? 4'd1 : divider_q + 4'd1;

  always_ff @(posedge tick_clk) begin
    phase_q <= rst ? '1 : sample ? ~{2'b0, seg2} : restart ? 6'd0 : stepped;
    level_q <= rst || level;
    may_sync_q <= rst || (sample ? value : may_sync_q && !sync);
  end

  // What this bit's value causes, if it is sampled now

  wire plain = !stuff_q;
  wire previous = history_q[0];
  wire ide = word_q[30];
  wire suspends = transmitter_q && passive;
  wire tolerant = fdf_q && !tolerated_q;
  wire long_crc = dlc_q[3] && (dlc_q[2] || &dlc_q[1:0]);

  // Each of these holds for the first time in the bit that it names.
  wire fourth = count_q[1:0] == 2'd0;
  wire sixth = !count_q[2] && !count_q[0];
  wire seventh = !count_q[2] && !count_q[1];
  wire eighth = count_q[2:0] == 3'd0;
  wire eleventh = !count_q[3] && !count_q[1];
  wire ide_bit = count_q == 5'd19;
  wire word_bit = count_q == 5'd0;

  logic [3:0] last_word;

  always_comb begin
    if (!dlc_q[3]) last_word = {3'd0, dlc_q > 4'd4};
    else if (!fdf_q) last_word = 4'd1;
    else begin
      case (dlc_q[2:0])
        3'd0: last_word = 4'd1;
        3'd1: last_word = 4'd2;
        3'd2: last_word = 4'd3;
        3'd3: last_word = 4'd4;
        3'd4: last_word = 4'd5;
        3'd5: last_word = 4'd7;
        3'd6: last_word = 4'd11;
        default: last_word = 4'd15;
      endcase
    end
  end

  wire last_byte = words_q == last_word && count_q[4:3] == (dlc_q[3] ? 2'd0 : -dlc_q[1:0]);

  wire differs = sending && value != tx_q;
  wire bad_stuff = stuff_q && value == previous;
  wire broken = echo_differs || differs || bad_stuff;
  wire contends = arbitration_q && plain && tx_q;
  wire lost = sending_q && contends && !level;
  wire goes_on = !broken || lost;
  wire arbitration_stuff = arbitration_q && stuff_q && tx_q && !ide_bit;
  wire exception = reserved_q && plain && fdf_q && level;
  wire no_ack = sending_q && ack_q && level && !tolerant;
  wire own_error = echo_differs || no_ack || (differs && !contends && !ack_q && !(ack_delimiter_q && tolerant));
  wire must_be_recessive = (crc_delimiter_q && plain) || (ack_delimiter_q && !tolerant) || (eof_q && !seventh);
  wire other_error = bad_stuff || (exception && !exception_enable)
                  || (level ? !tx_q || (ack_delimiter_q && corrupt_q) : must_be_recessive);
  wire error = sending ? own_error : other_error;

  wire [2:0] error_code = sending ? (ack_q ? 3'd3 : arbitration_stuff ? 3'd1 : 3'd4)
                        : !tx_q ? 3'd4
                        : stuff_q ? (crc_q && fdf_q ? 3'd2 : 3'd1)
                        : ack_delimiter_q && level ? 3'd5 : 3'd2;

  wire charged = (error && (transmitter ? !arbitration_stuff && !(ack_q && passive) : flag_q))
              || (!level && ((flag_q && ack_owed_q) || (wait_q && (eighth || (error_flag_q && !transmitter_q)))));
  wire goes_off = charged && transmitter && &tec[7:3];

  wire sof = between && !level;
  wire arbitration_end = arbitration_q && plain && (word_bit || (ide_bit && !level));
  wire length_end = length_q && plain && fourth;
  wire no_data = (recent_q[2:0] == 3'd0 && !value) || (word_q[29] && !fdf_q);
  wire data_end = data_q && plain && eighth && last_byte;
  wire word_end = data_q && plain && word_bit;
  wire crc_begins = (length_end && no_data) || data_end;
  wire crc_end = crc_q && plain && (fdf_q ? !count_q[4] && !(long_crc ? count_q[3] : count_q[2]) : count_q[3:1] == 3'd0);
  wire late_ack = ack_q && sending_q && level && tolerant;
  wire long_ack = ack_delimiter_q && !level && tolerant;
  wire eof_end = eof_q && seventh;
  wire pauses = eof_end && level && !transmitter_q && rx_busy && !pauses_q[1];
  wire flag_begins = error || pauses || ((eof_end || intermission_q) && !level);
  wire flag_end = flag_q && sixth && level == previous;
  wire eleven = integrating_q && level && eleventh;
  wire integrated = eleven && (!tec[8] || &{words_q, stuffs_q});
  wire stays_suspended = suspends && count_q[3];
  wire suspend_end = suspend_q && level && !stays_suspended;
  wire succeeded = sending_q && eof_end && level;
  wire failed = (sending && own_error) || lost;
  wire received = open_q && eof_q && sixth && level;
  wire attempts = sof && (own_sof || (ready && !suspends));
  wire fifth_equal = history_q == {4{value}};
  wire recounts = error || goes_off || idle_q || format_q || reserved_q || brs_q || esi_q || ack_delimiter_q
               || length_end || data_end || eof_end || flag_end || eleven || (intermission_q && !count_q[0])
               || (level ? wait_q : intermission_q || suspend_q || integrating_q);

  assign fast_d = !broken && ((brs_q && plain && level) || (fast_q && !crc_delimiter_q));

  // The protocol's state machine

  always_ff @(posedge sample_clk) begin
    integrating_q <= goes_off || (restricted && flag_begins) || (exception && !error) || (integrating_q && !integrated);
    idle_q <= integrated || suspend_end || (idle_q && level && tx_q);
    suspend_q <= level && ((intermission_q && !count_q[0]) || (suspend_q && stays_suspended));
    arbitration_q <= sof || (arbitration_q && !arbitration_end && goes_on);
    format_q <= goes_on && (arbitration_end || (format_q && stuff_q));
    reserved_q <= !broken && (stuff_q ? reserved_q : format_q && (level || ide));
    brs_q <= !broken && reserved_q && plain && fdf_q && !level;
    esi_q <= !broken && brs_q;
    length_q <= !broken && ((plain && ((format_q && !level && !ide) || (reserved_q && !fdf_q))) || esi_q
                            || (length_q && !length_end));
    data_q <= !broken && ((length_end && !no_data) || (data_q && !data_end));
    crc_q <= !broken && (crc_begins || (crc_q && !crc_end));
    crc_delimiter_q <= !broken && (crc_end || (crc_delimiter_q && stuff_q));
    ack_q <= (!broken && crc_delimiter_q && plain && value) || late_ack;
    ack_delimiter_q <= (ack_q && (!level || (!sending_q && tx_q))) || long_ack;
    eof_q <= level && ((ack_delimiter_q && !corrupt_q) || wait_q || (eof_q && !seventh));
    intermission_q <= level && ((eof_end && !pauses) || (intermission_q && count_q[0]));
    flag_q <= !goes_off && ((flag_begins && !restricted) || (flag_q && !flag_end));
    wait_q <= !goes_off && (flag_end || (wait_q && !level));
    fast_q <= fast_d;
    sending_q <= attempts || (sending_q && !succeeded && !failed);
    transmitter_q <= attempts || (transmitter && !(integrating_q || sof || lost || suspend_end));
    stuff_q <= plain && goes_on && (crc_q && fdf_q ? fourth : (crc_begins && fdf_q) || (in_frame && fifth_equal && !exception));
    if (rst) begin
      integrating_q <= 1'b1;
      {idle_q, suspend_q, arbitration_q, format_q, reserved_q, brs_q, esi_q, length_q, data_q, crc_q} <= '0;
      {crc_delimiter_q, ack_q, ack_delimiter_q, eof_q, intermission_q, flag_q, wait_q} <= '0;
      {fast_q, sending_q, stuff_q} <= '0;
    end
  end

  // Registers without a reset are cleared between frames, or written before they are read.

  logic check_bit, count_clk, plain_clk, length_clk, stuffs_clk, words_clk;

  always_ff @(posedge sample_clk) begin
    history_q <= {history_q[2:0], value};
    tolerated_q <= late_ack || long_ack;
    passive_flag_q <= error ? passive : passive_flag_q && flag_q;
    error_flag_q <= error || (error_flag_q && flag_q);
    ack_owed_q <= (no_ack && passive) || (ack_owed_q && flag_q && level);
    fdf_q <= !(quiet || eof_q) && (fdf_q || (format_q && plain && level));
    corrupt_q <= !quiet && (corrupt_q || (crc_q && plain && value != check_bit));
    pauses_q <= quiet ? 2'd0 : pauses_q | {pauses && pauses_q[0], pauses};
  end

  wire clears_totals = rst || between || charged;

  clock_gate count_gate (clk, rst || (tick && integrating_q && fall) || (sample && (plain || broken)), count_clk);
  clock_gate plain_gate (sample_clk, plain, plain_clk);
  clock_gate length_gate (plain_clk, length_q, length_clk);
  clock_gate stuffs_gate (sample_clk, clears_totals || (stuff_q && !crc_q) || eleven, stuffs_clk);
  clock_gate words_gate (sample_clk, clears_totals || word_end || (eleven && &stuffs_q), words_clk);

  always_ff @(posedge count_clk) count_q <= rst || recounts ? 5'd31 : flag_q && level != previous ? 5'd30 : count_q - 5'd1;
  always_ff @(posedge plain_clk) recent_q <= {recent_q[2:0], value};
  always_ff @(posedge length_clk) dlc_q <= {dlc_q[2:0], value};
  always_ff @(posedge stuffs_clk) stuffs_q <= clears_totals ? 3'd0 : stuffs_q + 3'd1;
  always_ff @(posedge words_clk) words_q <= clears_totals ? 4'd0 : words_q + 4'd1;

  // CRCs. Outside a frame they shift in zeros in every cycle. A start value of one top bit acts as an inverted SOF.

  logic [5:0]  echo_cycles_q;  // in an FD frame, these three serve delay compensation
  logic [4:0]  echo_quanta_q;
  logic [4:0]  in_flight_q;    // sample points between the start of a bit and its comparison
  logic [16:0] crc17_q;
  logic [20:0] crc21_q;
  logic        fd_crc_clk;

  wire [14:0] crc15 = {in_flight_q[3:0], echo_quanta_q, echo_cycles_q};
  wire [14:0] crc15_d = (crc15 << 1) ^ (in_frame && crc15[14] != value ? POLY15 : 15'd0);
  wire        crc15_shifts = !fdf_q && (!in_frame || (sample && plain));

  wire       feedback17 = in_frame ? crc17_q[16] != value : sof && sample;
  wire       feedback21 = in_frame ? crc21_q[20] != value : sof && sample;
  wire [3:0] stuff_count = {stuffs_q ^ (stuffs_q >> 1), stuffs_q[0]};

  assign check_bit = !fdf_q ? crc15[14] : &count_q[4:2] ? stuff_count[count_q[1:0]] : long_crc ? crc21_q[20] : crc17_q[16];

  clock_gate fd_crc_gate (clk, !in_frame || (sample && !(crc_q && stuff_q)), fd_crc_clk);

  always_ff @(posedge fd_crc_clk) begin
    crc17_q <= (crc17_q << 1) ^ (feedback17 ? POLY17 : 17'd0);
    crc21_q <= (crc21_q << 1) ^ (feedback21 ? POLY21 : 21'd0);
  end

  // Delay compensation. Two counters run out D and the offset, and then time the echo's quanta and bits.

  logic       locked_q;     // D has been measured or, in the data phase, the first comparison made
  logic       echo_differed_q, echo_cycles_clk, echo_quanta_clk, in_flight_clk;

  wire        echo_runs = compensating && !(esi_q && last_part);
  wire        echo_tick = echo_cycles_q == 6'd1;
  wire        echo_bit = echo_quanta_q == 5'd0;
  wire        echo_due = echo_runs && echo_tick && echo_bit;
  wire        measures = reserved_q && fdf_q && (tx_q || (can_rx && !locked_q && !(&echo_cycles_q)));
  wire [31:0] sent = {word_q[30:0], tx_q};

  assign echo_differs = compensating && (echo_differed_q || (echo_due && can_rx != pick(sent, in_flight_q)));

  clock_gate echo_cycles_gate (clk, crc15_shifts || measures || (echo_runs && (!echo_tick || echo_bit || locked_q)), echo_cycles_clk);
  clock_gate echo_quanta_gate (clk, crc15_shifts || (reserved_q && fdf_q) || (echo_runs && echo_tick), echo_quanta_clk);
  clock_gate in_flight_gate (clk, crc15_shifts || (sample && fdf_q && !locked_q && !echo_due), in_flight_clk);

  always_ff @(posedge echo_cycles_clk) begin
    if (!fdf_q) echo_cycles_q <= crc15_d[5:0];
    else if (reserved_q && tx_q) echo_cycles_q <= 6'd1;
    else if (fast_q && echo_tick) echo_cycles_q <= {2'b0, data_prescale};
    else echo_cycles_q <= echo_cycles_q + {{5{fast_q}}, 1'b1};
  end

  always_ff @(posedge echo_quanta_clk) begin
    if (!fdf_q) echo_quanta_q <= crc15_d[10:6];
    else if (!fast_q) echo_quanta_q <= tdc_offset;
    else echo_quanta_q <= echo_bit ? {1'b0, data_seg1} + {2'b0, data_seg2} : echo_quanta_q - 5'd1;
  end

  always_ff @(posedge in_flight_clk) in_flight_q <= !fdf_q ? {1'b0, crc15_d[14:11]} : fast_q ? in_flight_q + 5'd1 : 5'd0;

  always_ff @(posedge clk) begin
    locked_q <= fast_q ? locked_q || echo_due : reserved_q && !tx_q && (locked_q || !can_rx);
    echo_differed_q <= echo_differs;
  end

  // Fault confinement

  logic tec_clk, rec_clk, last_error_clk;

  wire       forgives = rst || (integrated && tec[8]);
  wire       acknowledged = ack_q && !tx_q && !level;
  wire       lowers = succeeded || acknowledged;
  wire [7:0] counter = transmitter ? tec[7:0] : rec;
  wire [8:0] counted;
  wire [8:0] carry;

  for (genvar i = 0; i < 8; i++) begin : g_counter
    assign counted[i] = counter[i] ^ carry[i];
    assign carry[i+1] = (carry[i] && counter[i] != lowers) || (i == 2 && charged);
  end
  assign carry[0] = !charged;
  assign counted[8] = carry[8];

  wire stays_zero = lowers && counted[8];

  clock_gate tec_gate (sample_clk, forgives || (transmitter && (charged || succeeded) && !stays_zero), tec_clk);
  clock_gate rec_gate (sample_clk, forgives || (!transmitter && !listening && (charged || error || acknowledged) && !stays_zero), rec_clk);
  clock_gate last_error_gate (sample_clk, rst || error || succeeded || received, last_error_clk);

  always_ff @(posedge tec_clk) tec <= forgives ? 9'd0 : counted;
  always_ff @(posedge rec_clk) rec <= forgives ? 8'd0 : lowers && rec[7] ? 8'd119 : counted[7:0] | {8{counted[8]}};
  always_ff @(posedge last_error_clk) last_error <= !rst && error ? error_code : 3'd0;

  // Receiving. Six pieces of word_q shift apart from each other, or as one for delay compensation.
  // The first four bits of a word wait in recent_q until the beat before has gone.

  wire [5:0] piece_clk;

  wire       in_base = arbitration_q && count_q >= 5'd21;
  wire       in_extension = arbitration_q && ide && !word_bit;
  wire       in_data = data_q && !compensating;
  wire [3:0] lane = data_q ? 4'b1000 >> count_q[4:3] : 4'd0;
  wire       renews = !compensating && (length_end || (lane[0] && count_q[2:0] == 3'd4));
  wire       clears = between || renews;
  wire [5:0] shifts = {lane[3] || format_q || (arbitration_q && ide_bit), lane[3] || in_base, lane[2] || in_base,
                       lane[2] || in_extension, lane[1] || in_extension, (lane[0] && !count_q[2]) || in_extension};

  for (genvar i = 0; i < 6; i++) begin : g_piece
    clock_gate gate (sample_clk, clears || compensating || (plain && shifts[i]), piece_clk[i]);
  end

  always_ff @(posedge piece_clk[0]) begin
    word_q[7:0] <= between ? 8'd0 : renews ? {2'd0, fdf_q && recent_q[3], fast_q, recent_q[2:0], value} : {word_q[6:0], value};
  end
  always_ff @(posedge piece_clk[1]) word_q[15:8] <= clears ? '0 : {word_q[14:8], in_data ? value : word_q[7]};
  always_ff @(posedge piece_clk[2]) word_q[17:16] <= clears ? '0 : {word_q[16], in_data ? value : word_q[15]};
  always_ff @(posedge piece_clk[3]) word_q[23:18] <= clears ? '0 : {word_q[22:18], arbitration_q ? value : word_q[17]};
  always_ff @(posedge piece_clk[4]) word_q[28:24] <= clears ? '0 : {word_q[27:24], in_data ? value : word_q[23]};
  always_ff @(posedge piece_clk[5]) begin
    if (clears) word_q[31:29] <= 3'd0;
    else if (arbitration_q) word_q[31:29] <= {1'b0, value, 1'b0};
    else if (format_q) word_q[31:29] <= {value, ide, !value && (ide ? recent_q[0] : recent_q[1])};
    else word_q[31:29] <= word_q[30:28];
  end

  wire dropped = flag_q || integrating_q;
  wire opens = sample && !sending_q && format_q && plain;
  wire continues = sample && !sending_q && ((length_end && !no_data) || (word_end && !last_byte));
  wire closes = (sample && received) || (open_q && dropped && !m_axis_tvalid);

  assign m_axis_tdata = word_q;
  assign m_axis_tlast = !open_q;

  always_ff @(posedge clk) begin
    m_axis_tvalid <= !rst && (opens || continues || closes || (m_axis_tvalid && !m_axis_tready));
    open_q <= !rst && (opens || (open_q && !closes));
    if (!m_axis_tvalid) m_axis_tuser <= dropped;
  end

  // Sending. The latches of the next word are open in the second half of each cycle, until its beat is taken.

  logic [31:0] head_q, tx_word;
  logic [4:0]  control_q;
  logic [2:0]  limit_q;
  logic [3:0]  pointer_q;  // the data word to write, or to send
  logic        second_beat_q, data_beat_q, host_clk, pointer_clk, limit_clk;
  wire  [15:0] selected = 16'd1 << pointer_q;
  wire  [15:0] column[32];

  wire taken = s_axis_tvalid && !pending_q;
  wire first_beat = !pending_q && !second_beat_q && !data_beat_q;
  wire rewinds = !data_beat_q && !(data_q && sending_q);
  wire finishes = sample && pending_q
               && (succeeded || goes_off || (marked_q && (!sending || failed)) || (failed && limit_q == 3'd1));
  wire head_open = !clk && first_beat;
  wire control_open = !clk && second_beat_q;
  wire data_open = !clk && data_beat_q;

  clock_gate host_gate (clk, rst || taken || finishes, host_clk);
  clock_gate pointer_gate (clk, rewinds || taken || (sample && sending_q && word_end), pointer_clk);
  clock_gate limit_gate (clk, second_beat_q || (sample && failed && limit_q != 3'd0), limit_clk);

  always_ff @(posedge host_clk) begin
    second_beat_q <= !rst && first_beat;
    data_beat_q <= !rst && (second_beat_q || data_beat_q) && !s_axis_tlast;
    pending_q <= !rst && !pending_q && s_axis_tlast;
    if (rst || (!pending_q && s_axis_tlast)) tx_result <= 3'd0;
    else if (pending_q) tx_result <= succeeded ? 3'd1 : goes_off ? 3'd4 : marked_q ? 3'd3 : 3'd2;
  end

  always_ff @(posedge clk) marked_q <= pending_q && (marked_q || tx_abort);
  always_ff @(posedge pointer_clk) pointer_q <= rewinds ? 4'd0 : pointer_q + 4'd1;
  always_ff @(posedge limit_clk) limit_q <= second_beat_q ? s_axis_tdata[10:8] : limit_q - 3'd1;

  always_latch if (head_open) head_q = s_axis_tdata;
  always_latch if (control_open) control_q = s_axis_tdata[4:0];

  for (genvar w = 0; w < 16; w++) begin : g_word
    logic [31:0] stored_q;
    wire         open = data_open && selected[w];
    always_latch if (open) stored_q = s_axis_tdata;
    for (genvar b = 0; b < 32; b++) begin : g_bit
      assign column[b][w] = stored_q[b];
    end
  end

  for (genvar b = 0; b < 32; b++) begin : g_read
    assign tx_word[b] = &(column[b] | ~selected);
  end

  wire        tx_rtr = head_q[29] && !head_q[31];
  wire [31:0] tx_arbitration = {head_q[28:18], head_q[30] || tx_rtr, head_q[30], head_q[17:0], tx_rtr};
  wire [3:0]  tx_dlc = control_q[3:0];
  wire        own_bit = (arbitration_q && pick(tx_arbitration, count_q)) || (format_q && head_q[31]) || (brs_q && control_q[4])
                     || (esi_q && passive) || (length_q && tx_dlc[count_q[1:0]])
                     || (data_q && pick({tx_word[7:0], tx_word[15:8], tx_word[23:16], tx_word[31:24]}, count_q)) || (crc_q && check_bit) || !in_frame;
  wire        tx_d = sending_q ? (stuff_q ? !previous : own_bit)
                   : !((idle_q && ready) || (ack_q && !corrupt_q) || (flag_q && !passive_flag_q));

  always_ff @(posedge tick_clk) if (rst || start) tx_q <= rst || tx_d;
endmodule

module clock_gate (
  input  logic clk,
  input  logic enable,
  output logic gated_clk
);
  logic enable_l;

  always_latch if (!clk) enable_l = enable;
  assign gated_clk = clk & enable_l;
endmodule
