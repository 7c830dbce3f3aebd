// Sample points are at least two cycles apart, so what a bit will cause is worked out a cycle early for both
// levels of can_rx, which then only selects. The bit timer compares a cycle ahead and never adds, and delay
// compensation is a delay line with a movable entry. The price is several hundred more flops.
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
  logic [1:0]  value_q;    // the bit's value, indexed by can_rx
  logic [31:0] word_q;
  logic [16:0] crc17_q;
  logic [20:0] crc21_q;
  logic        stuff_q, fdf_q, corrupt_q, tolerant_q, fast_q, compensating_q, sending_q, transmitter_q, tx_q;
  logic        passive_flag_q, error_flag_q, ack_owed_q, pending_q, marked_q, ready_q, open_q, last_attempt_q;
  logic        ide_bit_q, word_bit_q, last_length_bit_q, last_data_bit_q, eighth_wait_q;
  logic        header_q, after_fdf_q, fell_q;
  logic        hard_q;     // right only after a recessive value, without which there is no synchronisation
  logic        fast_d, echo_differs, check_bit, tx_d;

  wire between = idle_q || suspend_q;
  wire in_frame = header_q || data_q || crc_q;
  wire own_sof = idle_q && !tx_q;
  wire sending = sending_q || own_sof;
  wire transmitter = transmitter_q || own_sof;
  wire passive = tec[7] || rec[7];
  wire listening = monitor || restricted;
  wire plain = !stuff_q;
  wire previous = history_q[0];
  wire ide = word_q[30];

  assign can_tx = tx_q || monitor;
  assign fault_state = {tec[8], !tec[8] && passive};
  assign s_axis_tready = !pending_q;

  // Bit timing. The counters never jump: a resynchronisation changes what they are compared with.

  logic [3:0] divider_q, after_q, nom_early_q;
  logic [2:0] data_early_q;
  logic [5:0] before_q, nom_late_q;  // before_q starts the middle part at 3, and after_q the last part at 2
  logic [4:0] data_late_q;
  logic [3:0] reach_q;               // quanta for which a fall in the middle part stays within sjw
  logic [1:0] tick_at_once_q, ends_at_once_q, near_at_once_q, within_at_once_q;  // by timing, after a sample point
  logic       short_middle_q, tick_q, first_q, middle_q, last_q, samples_q, ends_q, jumped_q;
  logic       near_q, within_q;      // the phase error is at most sjw + 1 (last part only), and at most sjw
  logic       restarted_q, middle_of_two_q, sample_next_q, late_next_q;
  logic       level_q, may_sync_q, armed_q, tick_clk, sample_clk;

  wire level = can_rx && (tx_q || !monitor);
  wire sync = armed_q && !can_rx;
  wire restart = first_q || (sync && (hard_q || within_q));
  wire at_sample = samples_q && !sync;
  wire sample = tick_q && at_sample;
  wire at_start = ends_q || (sync && (near_q || (last_q && hard_q)));
  wire jumped = jumped_q || sync;
  wire early_next = fast_q ? after_q[2:0] == data_early_q : after_q == nom_early_q;
  wire end_next = fast_q ? after_q[2:0] == data_seg2 : after_q == nom_seg2;
  wire late_next = !restarted_q && late_next_q;  // a fall in quantum 1 always restarts the bit
  wire sample_next = restarted_q ? middle_of_two_q : sample_next_q;
  wire stays_last = last_q && !at_start;
  wire may_sync = may_sync_q && !sync;

  clock_gate tick_gate (clk, rst || tick_q, tick_clk);
  clock_gate sample_gate (clk, rst || sample, sample_clk);

  always_ff @(posedge clk) begin
    nom_early_q <= nom_seg2 - nom_sjw;
    data_early_q <= data_seg2 - data_sjw;
    nom_late_q <= {1'b0, nom_seg1} + {2'b0, nom_sjw};
    data_late_q <= {1'b0, data_seg1} + {2'b0, data_sjw};
    tick_at_once_q <= {data_prescale == 4'd1, nom_prescale == 4'd1};
    ends_at_once_q <= {data_seg2 == 3'd1, nom_seg2 == 4'd1};
    near_at_once_q <= {data_early_q <= 3'd1, nom_early_q <= 4'd1};
    within_at_once_q <= {data_early_q == 3'd0, nom_early_q == 4'd0};
    middle_of_two_q <= fast_q ? data_seg1 == 4'd2 : nom_seg1 == 5'd2;
    short_middle_q <= data_seg1 == 4'd1;

    divider_q <= rst || tick_q ? 4'd2 : divider_q + 4'd1;
    if (rst) tick_q <= nom_prescale == 4'd1;
    else if (!tick_q) tick_q <= fast_q ? divider_q == data_prescale : divider_q == nom_prescale;
    else tick_q <= at_sample ? tick_at_once_q[fast_d] : tick_at_once_q[fast_q];
  end

  always_ff @(posedge tick_clk) begin
    first_q <= rst || (at_start && !restart);
    middle_q <= !rst && (restart || (middle_q && !at_sample));
    last_q <= !rst && (at_sample || stays_last);
    before_q <= restart ? 6'd3 : before_q + 6'd1;
    sample_next_q <= fast_q ? before_q[3:0] == data_seg1 : before_q[4:0] == nom_seg1;
    late_next_q <= fast_q ? before_q[4:0] == data_late_q : before_q == nom_late_q;
    restarted_q <= restart;
    after_q <= last_q ? after_q + 4'd1 : 4'd2;
    reach_q <= middle_q ? reach_q - 4'd1 : fast_q ? {1'b0, data_sjw} : nom_sjw;
    jumped_q <= jumped && !restart && !at_sample;
    samples_q <= !rst && (restart ? fast_q && short_middle_q : middle_q && !at_sample && (jumped ? late_next : sample_next));
    ends_q <= !rst && (at_sample ? ends_at_once_q[fast_d] : stays_last && (jumped ? early_next : end_next));
    near_q <= !rst && (at_sample ? near_at_once_q[fast_d] : last_q && !ends_q && !sync && (near_q || early_next));
    within_q <= at_sample ? within_at_once_q[fast_d] : first_q || near_q || (middle_q && within_q && reach_q != 4'd1);
    level_q <= rst || level;
    may_sync_q <= rst || (at_sample ? value_q[can_rx] : may_sync);
    armed_q <= rst || (can_rx && (samples_q ? value_q[1] && !(fast_d && sending_q)
                                 : may_sync_q && !(fast_q && sending_q) && (tx_q || last_q)));
    fell_q <= integrating_q && !at_sample && (fell_q || (level_q && !can_rx));
    tx_q <= rst || (at_start ? tx_d : tx_q);
  end

  // What the next sample point will cause. Each pair is indexed by can_rx at that edge.

  logic [3:0] last_word, last_word_q;
  logic [1:0] error_q, goes_on_q, fast_next_q, charged_q, goes_off_q, recounts_q, failed_q, stuffs_next_q;
  logic [1:0] arbitration_end_q, data_begins_q, crc_begins_q, flag_end_q, flag_restarts_q, feedback17_q, feedback21_q;
  logic       last_byte_q, length_end_q, data_end_q, word_end_q, crc_end_q, eof_end_q, eleventh_q, recovers_q;
  logic       may_pause_q, stays_suspended_q, may_join_q, near_off_q, arbitration_stuff_q, long_crc_q, between_q;
  logic       hard_next_q, recount_now_q, plain_q, fd_covered_q, own_sof_q;

  // Each of these holds for the first time in the bit that it names.
  wire fourth = count_q[1:0] == 2'd0;
  wire sixth = !count_q[2] && !count_q[0];
  wire seventh = !count_q[2] && !count_q[1];
  wire eighth = count_q[2:0] == 3'd0;
  wire eleventh = !count_q[3] && !count_q[1];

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

  wire contends = arbitration_q && plain && tx_q;
  wire arbitration_stuff = arbitration_q && stuff_q && tx_q && !ide_bit_q;
  wire length_end = last_length_bit_q && plain;
  wire data_end = last_data_bit_q && plain;
  wire eof_end = eof_q && seventh;
  wire near_off = transmitter && &tec[7:3];

  for (genvar r = 0; r < 2; r++) begin : g_level
    wire level = r == 1 && (tx_q || !monitor);
    wire value = compensating_q ? tx_q : level;
    wire overwritten = r == 0 && sending_q && tx_q && !compensating_q;
    wire unheard = level && !tx_q && !compensating_q;
    wire bad_stuff = stuff_q && !compensating_q && level == previous;
    wire exception = level && after_fdf_q && plain;
    wire broken = unheard || bad_stuff || (overwritten && !contends);
    wire no_ack = level && sending_q && ack_q && !tolerant_q;
    wire bit_error = unheard || (overwritten && !contends && !ack_q && !(ack_delimiter_q && tolerant_q));
    wire form_error = r == 0 && !compensating_q
                   && ((crc_delimiter_q && plain) || (ack_delimiter_q && !tolerant_q) || (eof_q && !seventh));
    wire error = bit_error || bad_stuff || no_ack || form_error || (exception && !exception_enable)
              || (level && ack_delimiter_q && corrupt_q);
    wire prolonged = r == 0 && ((flag_q && ack_owed_q) || eighth_wait_q);
    wire own_charge = (bit_error && !arbitration_stuff) || form_error || (no_ack && !passive) || prolonged;
    wire no_data = (recent_q[2:0] == 3'd0 && !value) || (word_q[29] && !fdf_q);
    wire crc_begins = (length_end && no_data) || data_end;
    wire flag_end = flag_q && sixth && level == previous;

    always_ff @(posedge clk) begin
      value_q[r] <= value;
      error_q[r] <= error;
      goes_on_q[r] <= !broken;
      failed_q[r] <= (sending && (bit_error || no_ack)) || (overwritten && contends);
      fast_next_q[r] <= (r == 1 && brs_q && tx_q) || (fast_q && !crc_delimiter_q && !broken);
      charged_q[r] <= transmitter ? own_charge : prolonged || (flag_q && unheard) || (r == 0 && wait_q && error_flag_q);
      goes_off_q[r] <= near_off && own_charge;
      arbitration_end_q[r] <= arbitration_q && plain && (word_bit_q || (ide_bit_q && r == 0));
      data_begins_q[r] <= length_end && !no_data;
      crc_begins_q[r] <= crc_begins;
      flag_end_q[r] <= flag_end;
      flag_restarts_q[r] <= flag_q && level != previous;
      feedback17_q[r] <= between || crc17_q[16] != value;
      feedback21_q[r] <= between || crc21_q[20] != value;
      stuffs_next_q[r] <= plain && (crc_q && fdf_q ? fourth : in_frame && history_q == {4{value}} && !exception);
      recounts_q[r] <= idle_q || format_q || reserved_q || ack_delimiter_q || (intermission_q && !count_q[0])
                    || (r == 1 ? wait_q : intermission_q || suspend_q || integrating_q);
    end
  end

  always_ff @(posedge clk) begin
    last_word_q <= last_word;
    last_byte_q <= words_q == last_word_q && count_q[4:3] == (dlc_q[3] ? 2'd0 : -dlc_q[1:0]);
    long_crc_q <= dlc_q > 4'd10;
    length_end_q <= length_end;
    data_end_q <= data_end;
    word_end_q <= data_q && plain && word_bit_q;
    crc_end_q <= crc_q && plain && (fdf_q ? !count_q[4] && !(long_crc_q ? count_q[3] : count_q[2]) : count_q[3:1] == 3'd0);
    eof_end_q <= eof_end;
    eleventh_q <= integrating_q && eleventh;
    recovers_q <= !tec[8] || &{words_q, stuffs_q};
    may_pause_q <= eof_end && !transmitter_q && !pauses_q[1];
    stays_suspended_q <= transmitter_q && passive && count_q[3];
    may_join_q <= between && !(transmitter_q && passive);
    near_off_q <= near_off;
    arbitration_stuff_q <= arbitration_stuff;
    between_q <= between;
    hard_next_q <= integrating_q || suspend_q || (idle_q && tx_q) || (intermission_q && !count_q[0])
                || (plain && (format_q || (after_fdf_q && exception_enable)));
    recount_now_q <= brs_q || esi_q || length_end || data_end;
    own_sof_q <= own_sof;
    plain_q <= plain;
    fd_covered_q <= !(crc_q && stuff_q);
  end

  // The protocol's state machine

  wire value = value_q[can_rx];
  wire error = error_q[can_rx] || echo_differs;
  wire goes_on = goes_on_q[can_rx] && !echo_differs;
  wire goes_off = goes_off_q[can_rx] || (echo_differs && near_off_q);
  wire failed = failed_q[can_rx] || echo_differs;
  wire sof = between_q && !can_rx;
  wire attempts = !can_rx && (own_sof_q || (ready_q && may_join_q));
  wire succeeded = sending_q && eof_end_q && can_rx;
  wire pauses = may_pause_q && can_rx && rx_busy;
  wire overloads = pauses || ((eof_end_q || intermission_q) && !can_rx);
  wire eleven = eleventh_q && can_rx && !fell_q;
  wire suspend_end = suspend_q && can_rx && !stays_suspended_q;
  wire late_ack = ack_q && sending_q && can_rx && tolerant_q;
  wire long_ack = ack_delimiter_q && !can_rx && tolerant_q;
  wire exception = after_fdf_q && plain && can_rx;
  wire fd_begins = format_q && plain && can_rx;

  assign fast_d = fast_next_q[can_rx] && !echo_differs;

  logic       erred_q, charge_q, succeeded_q, acknowledged_q, received_q, forgives_q, failure_q, was_marked_q, went_off_q;
  logic       sampled_q, recounted_q, count_clk, stuffed_q, next_word_q;
  logic [2:0] error_code_q;

  always_ff @(posedge sample_clk) begin
    integrating_q <= goes_off || (restricted && (error_q[can_rx] || overloads)) || (exception && !error_q[1])
                  || (integrating_q && !(eleven && recovers_q));
    idle_q <= (eleven && recovers_q) || suspend_end || (idle_q && can_rx && tx_q);
    suspend_q <= can_rx && ((intermission_q && !count_q[0]) || (suspend_q && stays_suspended_q));
    hard_q <= rst || goes_off || (restricted && (error_q[1] || pauses)) || hard_next_q;
    header_q <= sof || (header_q && !length_end_q && !exception && goes_on);
    arbitration_q <= sof || (arbitration_q && !arbitration_end_q[can_rx] && goes_on_q[can_rx]);
    format_q <= goes_on_q[can_rx] && (arbitration_end_q[can_rx] || (format_q && stuff_q));
    reserved_q <= goes_on_q[can_rx] && (stuff_q ? reserved_q : format_q && (can_rx || ide));
    after_fdf_q <= goes_on_q[can_rx] && (fd_begins || (after_fdf_q && stuff_q));
    brs_q <= after_fdf_q && plain && !can_rx;
    esi_q <= goes_on_q[can_rx] && brs_q;
    length_q <= goes_on && ((plain && ((format_q && !can_rx && !ide) || (reserved_q && !fdf_q))) || esi_q
                            || (length_q && !length_end_q));
    data_q <= goes_on && (data_begins_q[can_rx] || (data_q && !data_end_q));
    crc_q <= goes_on && (crc_begins_q[can_rx] || (crc_q && !crc_end_q));
    crc_delimiter_q <= goes_on && (crc_end_q || (crc_delimiter_q && stuff_q));
    ack_q <= (!error && crc_delimiter_q && plain) || late_ack;
    ack_delimiter_q <= (ack_q && (!value || (!sending_q && tx_q))) || long_ack;
    eof_q <= can_rx && ((ack_delimiter_q && !corrupt_q) || wait_q || (eof_q && !eof_end_q));
    intermission_q <= can_rx && ((eof_end_q && !pauses) || (intermission_q && count_q[0]));
    flag_q <= !goes_off && (((error || overloads) && !restricted) || (flag_q && !flag_end_q[can_rx]));
    wait_q <= !goes_off_q[can_rx] && (flag_end_q[can_rx] || (wait_q && !can_rx));
    fast_q <= fast_d;
    compensating_q <= fast_d && sending_q && tdc_enable;
    sending_q <= attempts || (sending_q && !succeeded && !failed);
    transmitter_q <= attempts || (transmitter && !(integrating_q || sof || suspend_end || (failed_q[0] && goes_on_q[0] && !can_rx)));
    if (plain) begin
      ide_bit_q <= count_q == 5'd20 && !between_q;
      word_bit_q <= count_q == 5'd1 && !length_end_q && !between_q;
    end
    eighth_wait_q <= !rst && wait_q && !can_rx && count_q[2:0] == 3'd1;
    last_length_bit_q <= goes_on && length_q && count_q[1:0] == {1'b0, plain};
    last_data_bit_q <= goes_on && data_q && last_byte_q && count_q[2:0] == {2'd0, plain};
    stuff_q <= goes_on && (stuffs_next_q[can_rx] || (crc_begins_q[can_rx] && fdf_q));
    if (rst) begin
      integrating_q <= 1'b1;
      {idle_q, suspend_q, arbitration_q, format_q, reserved_q, brs_q, esi_q, length_q, data_q, crc_q} <= '0;
      {crc_delimiter_q, ack_q, ack_delimiter_q, eof_q, intermission_q, flag_q, wait_q} <= '0;
      {header_q, after_fdf_q, fast_q, compensating_q, sending_q, transmitter_q, stuff_q} <= '0;
      {last_length_bit_q, last_data_bit_q} <= '0;
    end

    // These have no reset. They are cleared between frames, or written before they are read.
    history_q <= {history_q[2:0], value};
    if (plain) recent_q <= {recent_q[2:0], value};
    if (plain && length_q) dlc_q <= {dlc_q[2:0], value};
    tolerant_q <= fdf_q && !late_ack && !long_ack;
    passive_flag_q <= error ? passive : passive_flag_q && flag_q;
    error_flag_q <= error || (error_flag_q && flag_q);
    ack_owed_q <= can_rx && ((ack_q && sending_q && !tolerant_q && passive) || (ack_owed_q && flag_q));
    fdf_q <= !between_q && (fdf_q || fd_begins);
    corrupt_q <= !between_q && (corrupt_q || (crc_q && plain && !sending_q && can_rx != check_bit));
    pauses_q <= between_q ? 2'd0 : pauses_q | {pauses && pauses_q[0], pauses};

    // What the counters and status outputs do one cycle later
    erred_q <= error;
    recounted_q <= recounts_q[can_rx] || flag_end_q[can_rx] || eof_end_q || eleven;
    error_code_q <= sending ? (ack_q ? 3'd3 : arbitration_stuff_q ? 3'd1 : 3'd4)
                  : !tx_q ? 3'd4
                  : stuff_q ? (crc_q && fdf_q ? 3'd2 : 3'd1)
                  : ack_delimiter_q && can_rx ? 3'd5 : 3'd2;
    succeeded_q <= succeeded;
    received_q <= open_q && eof_q && sixth && can_rx;
    failure_q <= failed;
    was_marked_q <= marked_q;
    went_off_q <= goes_off;
  end

  // Outside the data phase there is time to restart the count one cycle late.
  clock_gate count_gate (clk, rst || (sample && plain_q) || (sampled_q && (erred_q || went_off_q || recounted_q)), count_clk);

  always_ff @(posedge count_clk) begin
    if (rst || sampled_q || recount_now_q) count_q <= 5'd31;
    else count_q <= fell_q || flag_restarts_q[can_rx] ? 5'd30 : count_q - 5'd1;
  end

  always_ff @(posedge clk) begin
    sampled_q <= sample && !rst;
    charge_q <= sample && (charged_q[can_rx] || echo_differs);
    acknowledged_q <= sample && ack_q && !tx_q && !value;
    forgives_q <= rst || (tec[8] && idle_q);
    stuffed_q <= sample && ((stuff_q && !crc_q) || eleven);
    next_word_q <= sample && (word_end_q || (eleven && &stuffs_q));
    if (rst || between_q || charge_q) begin
      stuffs_q <= 3'd0;
      words_q <= 4'd0;
    end else begin
      stuffs_q <= stuffs_q + {2'd0, stuffed_q};
      words_q <= words_q + {3'd0, next_word_q};
    end
  end

  // CRCs

  logic [14:0] crc15_q;
  logic [3:0]  stuff_count_q, counting_q;
  logic [2:0]  checks_q;  // one-hot: the CRC whose top bit is due
  logic        plain_clk, fd_crc_clk;

  assign check_bit = stuff_count_q[3] || |(checks_q & {crc21_q[20], crc17_q[16], crc15_q[14]});

  clock_gate plain_gate (clk, sample && plain_q, plain_clk);
  clock_gate fd_crc_gate (clk, sample && fd_covered_q, fd_crc_clk);

  always_ff @(posedge plain_clk) begin
    crc15_q <= between_q ? 15'd0 : (crc15_q << 1) ^ (crc15_q[14] != can_rx ? POLY15 : 15'd0);
    stuff_count_q <= crc_q || !fdf_q ? {stuff_count_q[2:0], 1'b0} & {4{fdf_q}} : {stuffs_q ^ (stuffs_q >> 1), stuffs_q[0]};
    counting_q <= crc_q ? counting_q << 1 : 4'b1110;
    checks_q <= !fdf_q ? 3'b001 : !crc_q || counting_q[3] ? 3'b000 : long_crc_q ? 3'b100 : 3'b010;
  end

  always_ff @(posedge fd_crc_clk) begin
    crc17_q <= (between_q ? 17'd0 : crc17_q << 1) ^ (feedback17_q[can_rx] ? POLY17 : 17'd0);
    crc21_q <= (between_q ? 21'd0 : crc21_q << 1) ^ (feedback21_q[can_rx] ? POLY21 : 21'd0);
  end

  // Delay compensation. A bit enters one of two lines, D + tdc_offset places from its end.

  logic [94:1] entry_q;
  logic [94:4] ones_q, zeros_q;
  logic [1:0]  enters_q;  // by the value that was sent
  logic [1:0]  wrong_q;   // by can_rx: a comparison has failed, or fails at this edge
  logic [5:0]  steps_q;
  logic        measuring_q, step_q, started_q, direct_q, lines_run_q, entry_clk;

  wire starts = tick_q && ends_q && compensating_q;
  wire step = measuring_q && !tx_q && can_rx;
  wire differed = echo_differs || (direct_q && can_rx != tx_q);
  wire [1:0] enters = {started_q && tx_q, started_q && !tx_q};
  wire [1:0] due = (enters & {2{entry_q[2]}}) | (enters_q & {2{entry_q[3]}}) | {ones_q[4], zeros_q[4]};

  assign echo_differs = wrong_q[can_rx];

  clock_gate entry_gate (clk, format_q || step_q, entry_clk);

  always_ff @(posedge entry_clk) entry_q <= step_q ? entry_q << 1 : 94'd1 << tdc_offset;

  always_ff @(posedge clk) begin
    measuring_q <= tx_q || (measuring_q && can_rx && steps_q != 6'd61);
    steps_q <= tx_q ? 6'd0 : steps_q + 6'd1;
    step_q <= step && after_fdf_q;
    started_q <= starts;
    direct_q <= starts && entry_q[1];
    lines_run_q <= compensating_q;
    ones_q <= lines_run_q ? (ones_q >> 1) | (entry_q[94:4] & {91{enters_q[1]}}) : '0;
    zeros_q <= lines_run_q ? (zeros_q >> 1) | (entry_q[94:4] & {91{enters_q[0]}}) : '0;
    enters_q <= enters;
    wrong_q <= compensating_q ? {differed || due[0], differed || due[1]} : 2'b00;
  end

  // Fault confinement, one cycle after the sample point

  logic [8:0] rec_plus_1_q;
  logic [7:0] tec_minus_1_q;
  logic [6:0] rec_minus_1_q;
  logic [5:0] tec_plus_8_q, rec_plus_8_q;
  logic       tec_zero_q, rec_zero_q, tec_low_zero_q, rec_low_zero_q, rec_clears_q, tec_clk, rec_clk;

  clock_gate tec_gate (clk, forgives_q || (transmitter_q && charge_q) || (sampled_q && succeeded_q && !tec_zero_q), tec_clk);
  clock_gate rec_gate (clk, forgives_q || (!transmitter_q && (charge_q || (sampled_q && erred_q))) || (acknowledged_q && !rec_zero_q), rec_clk);

  always_ff @(posedge tec_clk) tec <= forgives_q ? 9'd0 : charge_q ? {tec_plus_8_q, tec[2:0]} : {1'b0, tec_minus_1_q};

  always_ff @(posedge rec_clk) begin
    if (rec_clears_q) rec <= 8'd0;
    else if (charge_q) rec <= {rec_plus_8_q[4:0], rec[2:0]} | {8{rec_plus_8_q[5]}};
    else if (acknowledged_q) rec <= rec[7] ? 8'd119 : {1'b0, rec_minus_1_q};
    else rec <= rec_plus_1_q[7:0] | {8{rec_plus_1_q[8]}};
  end

  always_ff @(posedge clk) begin
    rec_clears_q <= rst || listening || (tec[8] && idle_q);
    tec_plus_8_q <= {1'b0, tec[7:3]} + 6'd1;
    tec_minus_1_q <= {tec[7:4] - {3'd0, tec_low_zero_q}, tec[3:0] - 4'd1};
    tec_low_zero_q <= tec[3:0] == 4'd0;
    tec_zero_q <= tec_low_zero_q && tec[7:4] == 4'd0;
    rec_plus_8_q <= {1'b0, rec[7:3]} + 6'd1;
    rec_plus_1_q <= {1'b0, rec} + 9'd1;
    rec_minus_1_q <= {rec[6:4] - {2'd0, rec_low_zero_q}, rec[3:0] - 4'd1};
    rec_low_zero_q <= rec[3:0] == 4'd0;
    rec_zero_q <= rec_low_zero_q && rec[7:4] == 4'd0;

    if (rst || (sampled_q && (succeeded_q || received_q))) last_error <= 3'd0;
    else if (sampled_q && erred_q) last_error <= error_code_q;
  end

  // Receiving. Six pieces of word_q shift apart from each other. The first four bits of a word wait in
  // recent_q until the beat before has gone.

  logic [5:0] shifts_q;
  logic       renews_q, clears_q, opens_q, continues_q, receives_q;

  wire       in_base = arbitration_q && count_q >= 5'd21;
  wire       in_extension = arbitration_q && ide && !word_bit_q;
  wire [3:0] lane = data_q ? 4'b1000 >> count_q[4:3] : 4'd0;
  wire       renews = length_end || (lane[0] && count_q[2:0] == 3'd4);

  always_ff @(posedge clk) begin
    renews_q <= renews;
    clears_q <= between || renews;
    shifts_q <= {arbitration_q && ide_bit_q, lane[3] || in_base, lane[2] || in_base, lane[2] || in_extension,
                 lane[1] || in_extension, (lane[0] && !count_q[2]) || in_extension};
    opens_q <= !sending_q && format_q && plain;
    continues_q <= !sending_q && data_q && plain && word_bit_q && !last_byte_q;
    receives_q <= open_q && eof_q && sixth;
  end

  always_ff @(posedge plain_clk) begin
    if (shifts_q[0]) word_q[7:0] <= {word_q[6:0], can_rx};
    if (shifts_q[1]) word_q[15:8] <= {word_q[14:8], data_q ? can_rx : word_q[7]};
    if (shifts_q[2]) word_q[17:16] <= {word_q[16], data_q ? can_rx : word_q[15]};
    if (shifts_q[3]) word_q[23:18] <= {word_q[22:18], data_q ? word_q[17] : can_rx};
    if (shifts_q[4]) word_q[28:24] <= {word_q[27:24], data_q ? can_rx : word_q[23]};
    if (shifts_q[4] && data_q) word_q[31:29] <= word_q[30:28];
    if (shifts_q[5]) word_q[30] <= can_rx;
    if (format_q) {word_q[31], word_q[29]} <= {can_rx, !can_rx && (ide ? recent_q[0] : recent_q[1])};
    if (clears_q) word_q <= renews_q ? {26'd0, fdf_q && recent_q[3], fast_q, recent_q[2:0], can_rx} : 32'd0;
  end

  wire dropped = flag_q || integrating_q;
  wire opens = sample && opens_q;
  wire continues = sample && (continues_q || (!sending_q && data_begins_q[can_rx]));
  wire closes = (sample && receives_q && can_rx) || (open_q && dropped && !m_axis_tvalid);

  assign m_axis_tdata = word_q;
  assign m_axis_tlast = !open_q;

  always_ff @(posedge clk) begin
    m_axis_tvalid <= !rst && (opens || continues || closes || (m_axis_tvalid && !m_axis_tready));
    open_q <= !rst && (opens || (open_q && !closes));
    if (!m_axis_tvalid) m_axis_tuser <= dropped;
  end

  // Sending. The header and each byte go out through shift registers, and bytes are fetched well ahead.

  logic [31:0] head_q, tx_word_q;
  logic [31:0] stored[16];
  logic [31:0] quarter_q[4];
  logic [39:0] tx_header_q;
  logic [17:0] beat_q;  // one-hot
  logic [7:0]  tx_byte_q, next_byte_q;
  logic [5:0]  fetch_q;
  logic [15:0] row_q;
  logic [3:0]  lane_q;
  logic [4:0]  control_q;
  logic [2:0]  limit_q;
  logic        was_pending_q, byte_due_q, head_clk, beat_clk;

  wire taken = s_axis_tvalid && !pending_q;
  wire finishes = sample && (succeeded || goes_off || (failed && (marked_q || last_attempt_q)) || (marked_q && !sending_q && !own_sof_q));

  clock_gate beat_gate (clk, rst || taken, beat_clk);
  clock_gate head_gate (clk, beat_q[0] && !pending_q, head_clk);

  always_ff @(posedge beat_clk) beat_q <= rst || s_axis_tlast ? 18'd1 : beat_q << 1;
  always_ff @(posedge head_clk) head_q <= s_axis_tdata;

  always_ff @(posedge clk) begin
    pending_q <= !rst && (pending_q ? !finishes : s_axis_tvalid && s_axis_tlast);
    marked_q <= pending_q && (marked_q || tx_abort);
    ready_q <= !listening && (pending_q ? ready_q && !tx_abort : s_axis_tvalid && s_axis_tlast);
    was_pending_q <= !rst && pending_q;
    if (rst || pending_q) tx_result <= 3'd0;
    else if (was_pending_q) tx_result <= succeeded_q ? 3'd1 : went_off_q ? 3'd4 : was_marked_q ? 3'd3 : 3'd2;

    if (beat_q[1]) {limit_q, control_q} <= {s_axis_tdata[10:8], s_axis_tdata[4:0]};
    else if (sampled_q && failure_q && limit_q != 3'd0) limit_q <= limit_q - 3'd1;
    last_attempt_q <= limit_q == 3'd1;

    byte_due_q <= !data_q || eighth;
    row_q <= 16'd1 << fetch_q[5:2];
    for (int n = 0; n < 4; n++) begin
      quarter_q[n] <= (row_q[4*n] ? stored[4*n] : '0) | (row_q[4*n+1] ? stored[4*n+1] : '0)
                    | (row_q[4*n+2] ? stored[4*n+2] : '0) | (row_q[4*n+3] ? stored[4*n+3] : '0);
    end
    tx_word_q <= quarter_q[0] | quarter_q[1] | quarter_q[2] | quarter_q[3];
    lane_q <= 4'd1 << fetch_q[1:0];
    next_byte_q <= (lane_q[0] ? tx_word_q[7:0] : '0) | (lane_q[1] ? tx_word_q[15:8] : '0)
                 | (lane_q[2] ? tx_word_q[23:16] : '0) | (lane_q[3] ? tx_word_q[31:24] : '0);
  end

  for (genvar w = 0; w < 16; w++) begin : g_word
    logic [31:0] stored_q;
    logic        word_clk;
    clock_gate gate (clk, beat_q[w+2], word_clk);
    always_ff @(posedge word_clk) stored_q <= s_axis_tdata;
    assign stored[w] = stored_q;
  end

  logic [28:0] after_base_q;
  logic [7:0]  from_fdf;
  logic        sof_q, first_bit_q;

  wire tx_rtr = head_q[29] && !head_q[31];

  always_comb begin
    if (head_q[31]) from_fdf = {2'b10, control_q[4], passive, control_q[3:0]};
    else if (head_q[30]) from_fdf = {2'b00, control_q[3:0], 2'b00};
    else from_fdf = {1'b0, control_q[3:0], 3'b000};
  end

  // The base identifier is taken at SOF. The rest has a bit's time to be put in order.
  always_ff @(posedge clk) begin
    first_bit_q <= sof_q && !between;
    after_base_q <= head_q[30] ? {2'b11, head_q[17:0], tx_rtr, from_fdf} : {tx_rtr, 1'b0, from_fdf, 19'd0};
  end

  always_ff @(posedge plain_clk) begin
    tx_header_q[39:29] <= between_q ? head_q[28:18] : tx_header_q[38:28];
    tx_header_q[28:0] <= tx_header_q[28:0] << 1;
    if (first_bit_q) tx_header_q[29:0] <= {after_base_q, 1'b0};
    sof_q <= between_q;
    tx_byte_q <= byte_due_q ? next_byte_q : tx_byte_q << 1;
    if (!data_q) fetch_q <= {5'd0, length_end_q};
    else if (byte_due_q) fetch_q <= fetch_q + 6'd1;
  end

  wire own_bit = !((header_q && !tx_header_q[39]) || (data_q && !tx_byte_q[7]) || (crc_q && !check_bit));

  assign tx_d = sending_q ? (stuff_q ? !previous : own_bit)
              : !((idle_q && ready_q) || (ack_q && !corrupt_q) || (flag_q && !passive_flag_q));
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
