// The transmitter builds each word as if the frame began in lane 0, and shifts it by half a word at the
// end. The receiver picks each beat out of a window of three words, so one selection serves both the
// start lane and the tag. Beats pass the RAM in pairs, which leaves every other cycle for a read.
module ethernet_mac (
  input  logic [47:0]  address,
  input  logic [10:0]  max_length,

  input  logic         tx_clk,
  input  logic         tx_rst,
  input  logic         s_tvalid,
  output logic         s_tready,
  input  logic [63:0]  s_tdata,
  input  logic [7:0]   s_tkeep,
  input  logic         s_tlast,
  input  logic         s_error,
  input  logic         s_tag,
  input  logic [15:0]  s_tci,
  input  logic         pause_valid,
  output logic         pause_ready,
  input  logic [15:0]  pause_quanta,
  output logic         paused,
  output logic [63:0]  xgmii_txd,
  output logic [7:0]   xgmii_txc,

  input  logic         rx_clk,
  input  logic         rx_rst,
  input  logic [63:0]  xgmii_rxd,
  input  logic [7:0]   xgmii_rxc,
  output logic         m_tvalid,
  input  logic         m_tready,
  output logic [63:0]  m_tdata,
  output logic [7:0]   m_tkeep,
  output logic         m_tlast,
  output logic [2:0]   m_status,
  output logic         m_tagged,
  output logic [15:0]  m_tci,
  output logic         ram_en,
  output logic         ram_we,
  output logic [4:0]   ram_addr,
  output logic [175:0] ram_wdata,
  input  logic [175:0] ram_rdata
);
  // In the order of the line, with the first byte lowest.
  wire [47:0] station = {address[7:0], address[15:8], address[23:16],
                         address[31:24], address[39:32], address[47:40]};

  logic        pause_toggle, pausing, data_on_line;
  logic [15:0] quanta;
  logic        push, ends, faulty, crowded;
  logic [87:0] received, offered;
  logic [2:0]  last_lane;

  ethernet_mac_transmitter transmitter (
    .clk(tx_clk), .rst(tx_rst), .station, .pausing, .data_on_line,
    .s_tvalid, .s_tready, .s_tdata, .s_tkeep, .s_tlast, .s_error, .s_tag, .s_tci,
    .pause_valid, .pause_ready, .pause_quanta, .txd(xgmii_txd), .txc(xgmii_txc)
  );

  ethernet_mac_pause_timer timer (
    .clk(tx_clk), .rst(tx_rst), .pause_toggle, .quanta, .data_on_line, .pausing, .paused
  );

  ethernet_mac_receiver receiver (
    .clk(rx_clk), .rst(rx_rst), .station, .max_length, .rxd(xgmii_rxd), .rxc(xgmii_rxc),
    .crowded, .push, .ends, .faulty, .beat(received), .pause_toggle, .quanta
  );

  ethernet_mac_buffer buffer (
    .clk(rx_clk), .rst(rx_rst), .push, .ends, .faulty, .in(received), .crowded,
    .valid(m_tvalid), .ready(m_tready), .out(offered),
    .ram_en, .ram_we, .ram_addr, .ram_wdata, .ram_rdata
  );

  assign {m_tagged, m_tci, m_status, m_tlast, last_lane, m_tdata} = offered;
  assign m_tkeep = 8'hff >> ~last_lane;
endmodule

// Advances a CRC-32 by the first `count` bytes of a word.
module ethernet_mac_crc (
  input  logic [31:0] crc,
  input  logic [63:0] data,
  input  logic [3:0]  count,
  output logic [31:0] result
);
  function automatic logic [31:0] advance(input logic [31:0] start, input logic [63:0] bytes,
                                          input logic [3:0] length);
    logic [31:0] running;
    running = start;
    advance = start;
    for (int lane = 0; lane < 8; lane++) begin
      running = running ^ {24'd0, bytes[8*lane +: 8]};
      for (int step = 0; step < 8; step++)
        running = (running >> 1) ^ (running[0] ? 32'hedb88320 : 32'd0);
      if (4'(lane) < length) advance = running;
    end
  endfunction

  assign result = advance(crc, data, count);
endmodule

module ethernet_mac_transmitter (
  input  logic        clk,
  input  logic        rst,
  input  logic [47:0] station,
  input  logic        pausing,       // `paused` will be high in the next cycle
  output logic        data_on_line,  // `txd` has part of a data frame
  input  logic        s_tvalid,
  output logic        s_tready,
  input  logic [63:0] s_tdata,
  input  logic [7:0]  s_tkeep,
  input  logic        s_tlast,
  input  logic        s_error,
  input  logic        s_tag,
  input  logic [15:0] s_tci,
  input  logic        pause_valid,
  output logic        pause_ready,
  input  logic [15:0] pause_quanta,
  output logic [63:0] txd,
  output logic [7:0]  txc
);
  localparam logic [31:0] IDLES    = 32'h07070707;
  localparam logic [63:0] PREAMBLE = 64'hd5555555555555fb;

  // ---------------------------------------------------------------- Starting a frame
  logic       sending_q;   // the word being built is part of a frame's bytes
  logic       dropping_q;  // the rest of a frame, after an underrun
  logic       lane4_q, is_pause_q;
  logic [2:0] wait_q;      // half words from this word's lane 0 to the first legal start
  logic [1:0] deficit_q;   // what the deficit will be, if a frame starts just there

  wire may_start = !sending_q && wait_q < 3'd2;
  wire has_data  = s_tvalid && !dropping_q && !pausing;
  wire starts    = may_start && (pause_valid || has_data);
  wire lane4     = starts ? wait_q[0] : lane4_q;

  // ---------------------------------------------------------------- Tag and padding
  logic [3:0]  word_q;     // counts the frame's words, and stops at 8
  logic        taking_q;   // more beats of the frame are to come
  logic        tag_q, error_q;
  logic [15:0] tci_q;
  logic [31:0] carry_q;    // the half beat that the tag pushed into this word
  logic [2:0]  spill_q;    // the frame's bytes in this word, once its beats are over
  logic [63:0] kept;
  logic [3:0]  kept_count;

  wire [7:0] keep = taking_q && s_tvalid ? s_tkeep : 8'd0;

  for (genvar lane = 0; lane < 8; lane++) begin : mask
    assign kept[8*lane +: 8] = keep[lane] ? s_tdata[8*lane +: 8] : 8'd0;
  end

  assign kept_count = 4'(keep[0]) + 4'(keep[1]) + 4'(keep[2]) + 4'(keep[3])
                    + 4'(keep[4]) + 4'(keep[5]) + 4'(keep[6]) + 4'(keep[7]);

  wire        underrun = taking_q && !s_tvalid;
  wire        error    = taking_q ? underrun || s_error : error_q;
  wire [31:0] tag      = {tci_q[7:0], tci_q[15:8], 16'h0081};

  wire [63:0] data_word  = !tag_q || word_q == 4'd0 ? kept
                         : word_q == 4'd1           ? {tag, kept[31:0]}
                         :                            {kept[31:0], carry_q};
  wire [63:0] pause_word = word_q == 4'd0 ? {station[15:0], 48'h010000c28001}
                         : word_q == 4'd1 ? {32'h01000888, station[47:16]}
                         : word_q == 4'd2 ? {48'd0, pause_quanta[7:0], pause_quanta[15:8]}
                         :                  64'd0;
  wire [63:0] body       = is_pause_q ? pause_word : data_word;

  // The bytes from this word's lane 0 on, as far as they are known.
  wire [3:0] known  = taking_q ? kept_count + {1'b0, tag_q, 2'd0} : {1'b0, spill_q};
  wire       closes = sending_q && word_q >= 4'd7 && !known[3];
  wire [2:0] count  = word_q == 4'd7 && !known[2] ? 3'd4 : known[2:0];

  assign s_tready    = taking_q || dropping_q;
  assign pause_ready = sending_q && is_pause_q && word_q == 4'd2;

  always_ff @(posedge clk) begin
    carry_q <= kept[63:32];
    spill_q <= known[3] ? known[2:0] : 3'd0;
    error_q <= error;
    if (!word_q[3]) word_q <= word_q + 4'd1;
    if (underrun || s_tlast) taking_q <= 1'b0;
    if (s_tvalid && s_tlast) dropping_q <= 1'b0;
    if (underrun) dropping_q <= 1'b1;
    if (closes) sending_q <= 1'b0;
    if (starts) begin
      sending_q  <= 1'b1;
      is_pause_q <= pause_valid;
      taking_q   <= !pause_valid;
      tag_q      <= s_tag;
      tci_q      <= s_tci;
      word_q     <= 4'd0;
      error_q    <= 1'b0;
    end
    if (rst) begin
      sending_q  <= 1'b0;
      taking_q   <= 1'b0;
      dropping_q <= 1'b0;
    end
  end

  // ---------------------------------------------------------------- FCS and /T/
  logic [31:0] crc_q, crc;

  ethernet_mac_crc fcs (
    .crc(crc_q), .data(body), .count(closes ? {1'b0, count} : 4'd8), .result(crc)
  );

  // The closing word, and the half word after it. `body` is zero from `count` on.
  wire [95:0] trailer   = {IDLES, 32'h070707fd, error ? 32'hfefefefe : ~crc};
  wire [11:0] trailer_c = {8'hff, {4{error}}};
  wire [95:0] closing   = (trailer << {count, 3'd0}) | {32'd0, body};
  wire [11:0] closing_c = trailer_c << count;

  // ---------------------------------------------------------------- The line
  logic [31:0] rest_q, upper_q;
  logic [3:0]  rest_c_q, upper_c_q;
  logic        overhang_q;  // this word has the /T/ of a data frame that closed in the last one

  wire [63:0] word   = starts ? PREAMBLE : closes ? closing[63:0] : sending_q ? body : {IDLES, rest_q};
  wire [7:0]  word_c = starts ? 8'h01 : closes ? closing_c[7:0] : sending_q ? 8'h00 : {4'hf, rest_c_q};
  wire [3:0]  owed   = {1'b0, count} + {2'd0, deficit_q};

  always_ff @(posedge clk) begin
    crc_q        <= sending_q ? crc : 32'hffffffff;
    rest_q       <= closes ? closing[95:64] : IDLES;
    rest_c_q     <= closes ? closing_c[11:8] : 4'hf;
    upper_q      <= word[63:32];
    upper_c_q    <= word_c[7:4];
    lane4_q      <= lane4;
    txd          <= lane4 ? {word[31:0], upper_q} : word;
    txc          <= lane4 ? {word_c[3:0], upper_c_q} : word_c;
    overhang_q   <= closes && !is_pause_q && (lane4_q || count[2]);
    data_on_line <= sending_q && !is_pause_q || overhang_q;
    wait_q       <= wait_q < 3'd2 ? 3'd0 : wait_q - 3'd2;
    if (may_start && !starts) deficit_q <= 2'd0;
    if (closes) begin
      // The FCS and a gap of 12 are four half words, of which two pass before the next word.
      wait_q    <= 3'd2 + {2'd0, lane4_q} + {1'b0, owed[3:2]};
      deficit_q <= owed[1:0];
    end
    if (rst) begin
      rest_q    <= IDLES;
      rest_c_q  <= 4'hf;
      lane4_q   <= 1'b0;
      txd       <= {IDLES, IDLES};
      txc       <= 8'hff;
      wait_q    <= 3'd0;
      deficit_q <= 2'd0;
    end
  end
endmodule

// `quanta` is steady for nine cycles of the other clock after each toggle, so it needs no synchroniser.
module ethernet_mac_pause_timer (
  input  logic        clk,
  input  logic        rst,
  input  logic        pause_toggle,
  input  logic [15:0] quanta,
  input  logic        data_on_line,
  output logic        pausing,
  output logic        paused
);
  logic [2:0]  toggle_q;
  logic [18:0] timer_q;

  wire        loads   = toggle_q[2] != toggle_q[1];
  wire        runs    = paused && !data_on_line;
  wire [18:0] timer_d = loads ? {quanta, 3'd0} : runs ? timer_q - 19'd1 : timer_q;

  assign pausing = timer_d != 19'd0;

  always_ff @(posedge clk) begin
    toggle_q <= {toggle_q[1:0], pause_toggle};
    timer_q  <= timer_d;
    paused   <= pausing;
    if (rst) begin
      toggle_q <= 3'd0;
      timer_q  <= 19'd0;
      paused   <= 1'b0;
    end
  end
endmodule

module ethernet_mac_receiver (
  input  logic        clk,
  input  logic        rst,
  input  logic [47:0] station,
  input  logic [10:0] max_length,
  input  logic [63:0] rxd,
  input  logic [7:0]  rxc,
  input  logic        crowded,
  output logic        push,
  output logic        ends,
  output logic        faulty,
  output logic [87:0] beat,
  output logic        pause_toggle,
  output logic [15:0] quanta
);
  // ---------------------------------------------------------------- Each word by itself
  // Bit 0 is about `rxd`, bit 1 about the word before it, and so on.
  logic [2:0]  first_q;  // the word has a frame's byte 0
  logic [2:0]  lane4_q;  // and has it in lane 4
  logic [31:0] crc_q, crc;

  wire start0 = rxc[0] && rxd[7:0] == 8'hfb;
  wire start4 = rxc[4] && rxd[39:32] == 8'hfb;

  // The lanes before the first control character.
  wire [3:0] count = rxc[0] ? 4'd0 : rxc[1] ? 4'd1 : rxc[2] ? 4'd2 : rxc[3] ? 4'd3
                   : rxc[4] ? 4'd4 : rxc[5] ? 4'd5 : rxc[6] ? 4'd6 : rxc[7] ? 4'd7 : 4'd8;

  // Zeros leave a CRC of zero alone, and inverting four bytes does the work of its initial ones.
  wire [63:0] summed = lane4_q[0] ? {~rxd[63:32], 32'd0} : rxd;

  ethernet_mac_crc fcs (.crc(crc_q), .data(summed), .count, .result(crc));

  wire bad_end = rxd[{count[2:0], 3'd0} +: 8] != 8'hfd;
  wire bad_fcs = crc != 32'hdebb20e3;

  // ---------------------------------------------------------------- The window
  logic [63:0] newest_q, middle_q, oldest_q;
  logic [3:0]  newest_count_q, middle_count_q, oldest_count_q;
  logic [1:0]  newest_faults_q, middle_faults_q, oldest_faults_q;

  always_ff @(posedge clk) begin
    crc_q           <= start0 ? 32'hffffffff : start4 ? 32'd0 : crc;
    first_q         <= {first_q[1:0], start0 || start4};
    lane4_q         <= {lane4_q[1:0], start4};
    newest_q        <= rxd;
    middle_q        <= newest_q;
    oldest_q        <= middle_q;
    newest_count_q  <= count;
    middle_count_q  <= newest_count_q;
    oldest_count_q  <= middle_count_q;
    newest_faults_q <= {bad_end, bad_fcs};
    middle_faults_q <= newest_faults_q;
    oldest_faults_q <= middle_faults_q;
    if (rst) first_q <= 3'd0;
  end

  // ---------------------------------------------------------------- The header
  // It is decoded in the cycle before beat 0, while byte 0 is in the middle word.
  wire [47:0] destination = lane4_q[2] ? {newest_q[15:0], middle_q[63:32]} : middle_q[47:0];
  wire [47:0] fields      = lane4_q[2] ? rxd[47:0] : {rxd[15:0], newest_q[63:32]};  // from byte 12
  wire        for_us      = destination == 48'h010000c28001 || destination == station;
  wire        has_tag     = fields[15:0] == 16'h0081;

  logic        active_q, shifted_q, tagged_q, is_pause_q;
  logic [15:0] number_q;  // the TCI, or the quanta
  logic [8:0]  beat_q;

  // ---------------------------------------------------------------- Beats
  // Beat k is built while the frame's word k is the oldest.
  wire [4:0] to_end = !oldest_count_q[3] ? {1'b0, oldest_count_q}
                    : !middle_count_q[3] ? 5'd8 + {1'b0, middle_count_q}
                    :                      5'd16 + {1'b0, newest_count_q};
  wire [1:0] faults = !oldest_count_q[3] ? oldest_faults_q
                    : !middle_count_q[3] ? middle_faults_q
                    :                      newest_faults_q;

  wire [4:0]  on_line  = to_end - {2'd0, shifted_q, 2'd0};  // from byte 8k to the end
  wire [4:0]  left     = on_line - (tagged_q ? 5'd8 : 5'd4);
  wire [11:0] length   = {beat_q, 3'd0} + {7'd0, on_line};
  wire [11:0] longest  = {1'b0, max_length} + {9'd0, tagged_q, 2'd0};
  wire        is_first = beat_q == 9'd0;
  wire        fragment = is_first && on_line < 5'd20;
  wire        is_last  = left <= 5'd8;
  wire        cuts     = crowded && !is_pause_q;

  wire [2:0] status = cuts             ? 3'd1
                    : faults[1]        ? 3'd2
                    : faults[0]        ? 3'd3
                    : length < 12'd64  ? 3'd4
                    : length > longest ? 3'd5
                    :                    3'd0;

  wire [95:0] aligned   = shifted_q ? {middle_q, oldest_q[63:32]} : {middle_q[31:0], oldest_q};
  wire [31:0] lower     = tagged_q && beat_q > 9'd1 ? aligned[63:32] : aligned[31:0];
  wire [31:0] upper     = tagged_q && !is_first ? aligned[95:64] : aligned[63:32];
  wire [2:0]  last_lane = is_last ? left[2:0] - 3'd1 : 3'd7;

  assign push   = active_q && !is_pause_q && !fragment;
  assign ends   = is_last || cuts;
  assign faulty = status != 3'd0;
  assign beat   = {tagged_q, number_q, status, ends, last_lane, upper, lower};

  always_ff @(posedge clk) begin
    beat_q <= beat_q + 9'd1;
    if (fragment || ends) active_q <= 1'b0;
    if (active_q && is_pause_q && ends && !faulty) begin
      pause_toggle <= !pause_toggle;
      quanta       <= number_q;
    end
    if (first_q[2]) begin
      active_q   <= 1'b1;
      beat_q     <= 9'd0;
      shifted_q  <= lane4_q[2];
      tagged_q   <= has_tag;
      is_pause_q <= for_us && fields[31:0] == 32'h01000888;
      number_q   <= has_tag ? {fields[23:16], fields[31:24]} : {fields[39:32], fields[47:40]};
    end
    if (rst) begin
      active_q     <= 1'b0;
      pause_toggle <= 1'b0;
    end
  end
endmodule

// In order of age, beats are in a short queue, in a read under way, in the RAM, or waiting for a partner.
// They go straight to the queue while they can. Writes come first, but never twice in a row, so three
// beats in the queue cover a read that has to wait for one.
module ethernet_mac_buffer (
  input  logic         clk,
  input  logic         rst,
  input  logic         push,
  input  logic         ends,
  input  logic         faulty,
  input  logic [87:0]  in,
  output logic         crowded,
  output logic         valid,
  input  logic         ready,
  output logic [87:0]  out,
  output logic         ram_en,
  output logic         ram_we,
  output logic [4:0]   ram_addr,
  output logic [175:0] ram_wdata,
  input  logic [175:0] ram_rdata
);
  localparam int BITS  = 88;
  localparam int DEPTH = 5;

  logic [DEPTH*BITS-1:0] queue_q;          // the oldest beat is lowest
  logic [2:0]            level_q;
  logic [BITS-1:0]       single_q;         // a beat that waits for a partner
  logic [BITS-1:0]       last_end_q;       // a copy of the newest whole frame's last beat
  logic                  has_single_q, reading_q;
  logic [4:0]            write_q, read_q;  // the queue holds some, so the RAM is never full
  logic [6:0]            total_q;
  logic [6:0]            whole_q;          // the beats of frames that have ended

  wire rewinds  = push && ends && faulty && whole_q != 7'd0;
  wire keeps    = push && !rewinds;
  wire pop      = valid && ready;
  wire in_ram   = write_q != read_q;
  wire has_room = level_q <= (reading_q ? 3'd1 : 3'd3);
  wire direct   = has_room && !in_ram && !reading_q;
  wire reads    = has_room && in_ram && !ram_we;

  assign ram_we    = keeps && has_single_q && !direct;
  assign ram_en    = ram_we || reads;
  assign ram_addr  = ram_we ? write_q : read_q;
  assign ram_wdata = {in, single_q};
  assign crowded   = total_q[6];
  assign valid     = level_q != 3'd0;
  assign out       = queue_q[BITS-1:0];

  // Up to two beats join the queue, behind those that stay.
  wire [2:0]            staying = level_q - 3'(pop);
  wire [2:0]            joining = reading_q ? 3'd2 : direct ? 3'(has_single_q) + 3'(keeps) : 3'd0;
  wire [BITS-1:0]       older   = reading_q ? ram_rdata[BITS-1:0] : has_single_q ? single_q : in;
  wire [BITS-1:0]       younger = reading_q ? ram_rdata[2*BITS-1:BITS] : in;
  wire [DEPTH*BITS-1:0] moved   = pop ? queue_q >> BITS : queue_q;

  wire [2:0] level_d = staying + joining;
  wire [6:0] total_d = total_q + 7'(keeps) - 7'(pop);
  wire [6:0] whole_d = whole_q - 7'(pop && whole_q != 7'd0);

  // A rewind keeps the beats of whole frames. If the last of them shares a word with the faulty frame,
  // that word is given up, and its copy waits for a new partner.
  wire       trims_queue = whole_d < 7'(level_d);
  wire [5:0] behind      = trims_queue ? 6'd0 : 6'(whole_d - 7'(level_d));
  wire [4:0] pairs       = behind[5:1];

  always_ff @(posedge clk) begin
    for (int slot = 0; slot < DEPTH; slot++) begin
      if (3'(slot) < staying) queue_q[BITS*slot +: BITS] <= moved[BITS*slot +: BITS];
      else if (3'(slot) == staying) queue_q[BITS*slot +: BITS] <= older;
      else queue_q[BITS*slot +: BITS] <= younger;
    end
    level_q      <= level_d;
    has_single_q <= !direct && has_single_q != keeps;
    reading_q    <= reads;
    total_q      <= total_d;
    whole_q      <= keeps && ends ? total_d : whole_d;
    if (keeps) single_q <= in;
    if (keeps && ends) last_end_q <= in;
    if (ram_we) write_q <= write_q + 5'd1;
    if (reads) read_q <= read_q + 5'd1;
    if (rewinds) begin
      total_q      <= whole_d;
      write_q      <= read_q + pairs;
      single_q     <= last_end_q;
      has_single_q <= behind[0];
      if (trims_queue) level_q <= whole_d[2:0];
      if (pairs == 5'd0) begin
        reading_q <= 1'b0;
        read_q    <= read_q;
      end
    end
    if (rst) begin
      level_q      <= 3'd0;
      has_single_q <= 1'b0;
      reading_q    <= 1'b0;
      total_q      <= 7'd0;
      whole_q      <= 7'd0;
      write_q      <= 5'd0;
      read_q       <= 5'd0;
    end
  end
endmodule
