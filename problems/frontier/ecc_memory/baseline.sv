// Reads, writes and scrubs share one pipeline that never stalls: fetch, decode and merge, write back.
// The last three writes are forwarded past the RAM. The (40, 32) linear code came from a beam search
// over its parity-check columns, which kept the listed faults apart and minimised the silent ones.
module ecc_memory (
  input  logic        clk,
  input  logic        rst,
  input  logic        s_axi_awvalid,
  output logic        s_axi_awready,
  input  logic [9:0]  s_axi_awaddr,
  input  logic        s_axi_wvalid,
  output logic        s_axi_wready,
  input  logic [31:0] s_axi_wdata,
  input  logic [3:0]  s_axi_wstrb,
  input  logic        s_axi_wuser,
  output logic        s_axi_bvalid,
  input  logic        s_axi_bready,
  output logic [1:0]  s_axi_bresp,
  input  logic        s_axi_arvalid,
  output logic        s_axi_arready,
  input  logic [9:0]  s_axi_araddr,
  output logic        s_axi_rvalid,
  input  logic        s_axi_rready,
  output logic [31:0] s_axi_rdata,
  output logic [1:0]  s_axi_rresp,
  input  logic        psel,
  input  logic        penable,
  input  logic        pwrite,
  input  logic [2:0]  paddr,
  input  logic [7:0]  pwdata,
  output logic [7:0]  prdata,
  output logic        irq,
  output logic        ram_re,
  output logic [7:0]  ram_raddr,
  input  logic [39:0] ram_rdata,
  output logic        ram_we,
  output logic [7:0]  ram_waddr,
  output logic [39:0] ram_wdata
);
  localparam logic [1:0] IDLE = 2'd0, READ = 2'd1, WRITE = 2'd2, SCRUB = 2'd3;
  localparam logic [2:0] CONTROL = 3'd0, CORRECTED = 3'd1, POISONED = 3'd2;
  localparam logic [2:0] LOG_WORD = 3'd3, LOG_STATUS = 3'd4;
  // An access holds a place in its response queue for five cycles.
  localparam int RESPONSES = 5;

  // ---- Requests ----

  logic        start_read, start_write;
  logic        ar_valid, aw_valid, w_valid;
  logic [7:0]  ar_word, aw_word;
  logic [36:0] w_beat;

  ecc_queue #(.WIDTH(8), .DEPTH(2)) ar_queue (
    .clk, .rst,
    .push(s_axi_arvalid && s_axi_arready), .in(s_axi_araddr[9:2]), .has_room(s_axi_arready),
    .pop(start_read), .out(ar_word), .valid(ar_valid)
  );
  ecc_queue #(.WIDTH(8), .DEPTH(2)) aw_queue (
    .clk, .rst,
    .push(s_axi_awvalid && s_axi_awready), .in(s_axi_awaddr[9:2]), .has_room(s_axi_awready),
    .pop(start_write), .out(aw_word), .valid(aw_valid)
  );
  ecc_queue #(.WIDTH(37), .DEPTH(2)) w_queue (
    .clk, .rst,
    .push(s_axi_wvalid && s_axi_wready), .in({s_axi_wuser, s_axi_wstrb, s_axi_wdata}),
    .has_room(s_axi_wready), .pop(start_write), .out(w_beat), .valid(w_valid)
  );

  // ---- Arbitration: the scrubber first, then reads and writes in turn ----

  logic [3:0] period_q, timer_q;
  logic [7:0] scrub_word_q;
  logic [2:0] reads_q, writes_q;
  logic       writes_turn_q;

  wire start_scrub = period_q != 4'd0 && timer_q == period_q;
  wire can_read    = !start_scrub && ar_valid && reads_q != 3'(RESPONSES);
  wire can_write   = !start_scrub && aw_valid && w_valid && writes_q != 3'(RESPONSES);
  wire read_done   = s_axi_rvalid && s_axi_rready;
  wire write_done  = s_axi_bvalid && s_axi_bready;

  assign start_write = can_write && (writes_turn_q || !can_read);
  assign start_read  = can_read && !start_write;
  assign ram_re      = start_scrub || start_read || start_write;
  assign ram_raddr   = start_scrub ? scrub_word_q : start_write ? aw_word : ar_word;

  always_ff @(posedge clk) begin
    timer_q  <= start_scrub || period_q == 4'd0 ? 4'd1 : timer_q + 4'd1;
    reads_q  <= reads_q + 3'(start_read) - 3'(read_done);
    writes_q <= writes_q + 3'(start_write) - 3'(write_done);
    if (start_scrub) scrub_word_q <= scrub_word_q + 8'd1;
    if (!start_scrub) writes_turn_q <= start_read;
    if (rst) begin
      reads_q       <= 3'd0;
      writes_q      <= 3'd0;
      scrub_word_q  <= 8'd0;
      writes_turn_q <= 1'b0;
    end
  end

  // ---- Stages 1 and 2: wait for the RAM ----

  logic [1:0]  kind1_q, kind2_q, kind3_q;
  logic [7:0]  word1_q, word2_q;
  logic [36:0] beat1_q;
  logic [31:0] data2_q;
  logic [3:0]  strobes2_q;
  logic        bad2_q;

  always_ff @(posedge clk) begin
    kind1_q <= start_scrub ? SCRUB : start_write ? WRITE : start_read ? READ : IDLE;
    kind2_q <= kind1_q;
    kind3_q <= kind2_q;
    word1_q <= ram_raddr;
    word2_q <= word1_q;
    beat1_q <= w_beat;
    {bad2_q, strobes2_q, data2_q} <= beat1_q;
    if (rst) begin
      kind1_q <= IDLE;
      kind2_q <= IDLE;
      kind3_q <= IDLE;
    end
  end

  // ---- Stage 2: decode, forward and merge ----

  logic [31:0] ram_data;
  logic        ram_sound, ram_poisoned, ram_correctable;

  ecc_decoder decoder (
    .word(word2_q), .stored(ram_rdata), .data(ram_data),
    .sound(ram_sound), .poisoned(ram_poisoned), .correctable(ram_correctable)
  );

  // Stage 3 writes the RAM. Stages 4 and 5 only remember what the fetch was too early to see.
  logic        wrote3_q, wrote4_q, wrote5_q;
  logic [7:0]  word3_q, word4_q, word5_q;
  logic [31:0] data3_q, data4_q, data5_q;
  logic        poison3_q, poison4_q, poison5_q;
  logic        refused3_q, fault3_q;

  wire hit3 = wrote3_q && word3_q == word2_q;
  wire hit4 = wrote4_q && word4_q == word2_q;
  wire hit5 = wrote5_q && word5_q == word2_q;

  wire [31:0] old_data = hit3 ? data3_q : hit4 ? data4_q : hit5 ? data5_q : ram_data;
  wire old_poison = hit3 ? poison3_q
                  : hit4 ? poison4_q
                  : hit5 ? poison5_q
                  : !ram_sound && !ram_correctable;

  wire writes   = kind2_q == WRITE;
  wire replaces = writes && (bad2_q || strobes2_q == 4'hf);
  wire examines = kind2_q != IDLE && !replaces;
  wire fault    = examines && !(hit3 || hit4 || hit5) && !ram_sound && !ram_poisoned;
  wire poison   = replaces ? bad2_q : old_poison;

  logic [31:0] merged;
  for (genvar lane = 0; lane < 4; lane++) begin : lanes
    assign merged[8*lane +: 8] =
      writes && strobes2_q[lane] ? data2_q[8*lane +: 8] : old_data[8*lane +: 8];
  end

  always_ff @(posedge clk) begin
    wrote3_q   <= !rst && (writes || fault);
    fault3_q   <= !rst && fault;
    refused3_q <= examines && old_poison;
    word3_q    <= word2_q;
    data3_q    <= poison ? 32'd0 : merged;
    poison3_q  <= poison;
    {wrote4_q, word4_q, data4_q, poison4_q} <= {wrote3_q, word3_q, data3_q, poison3_q};
    {wrote5_q, word5_q, data5_q, poison5_q} <= {wrote4_q, word4_q, data4_q, poison4_q};
  end

  // ---- Stage 3: write back and respond ----

  ecc_encoder encoder (.word(word3_q), .data(data3_q), .poison(poison3_q), .stored(ram_wdata));

  assign ram_we    = wrote3_q;
  assign ram_waddr = word3_q;

  logic read_refused, write_refused;

  ecc_queue #(.WIDTH(33), .DEPTH(RESPONSES)) r_queue (
    .clk, .rst,
    .push(kind3_q == READ), .in({refused3_q, data3_q}), .has_room(),
    .pop(read_done), .out({read_refused, s_axi_rdata}), .valid(s_axi_rvalid)
  );
  ecc_queue #(.WIDTH(1), .DEPTH(RESPONSES)) b_queue (
    .clk, .rst,
    .push(kind3_q == WRITE), .in(refused3_q), .has_room(),
    .pop(write_done), .out(write_refused), .valid(s_axi_bvalid)
  );

  assign s_axi_rresp = {read_refused, 1'b0};
  assign s_axi_bresp = {write_refused, 1'b0};

  // ---- Registers ----

  logic [1:0] enables_q;
  logic [7:0] corrected, poisoned, log_word_q;
  logic       logged_q, log_fatal_q, log_scrub_q, log_more_q;

  wire apb_write = psel && penable && pwrite;

  ecc_counter corrected_counter (
    .clk, .rst, .add(fault3_q && !poison3_q),
    .subtract(apb_write && paddr == CORRECTED ? pwdata : 8'd0), .count_q(corrected)
  );
  ecc_counter poisoned_counter (
    .clk, .rst, .add(fault3_q && poison3_q),
    .subtract(apb_write && paddr == POISONED ? pwdata : 8'd0), .count_q(poisoned)
  );

  always_ff @(posedge clk) begin
    if (rst) {enables_q, period_q} <= 6'd0;
    else if (apb_write && paddr == CONTROL) {enables_q, period_q} <= pwdata[5:0];

    if (rst || apb_write && paddr == LOG_STATUS) begin
      {log_more_q, log_scrub_q, log_fatal_q, logged_q} <= 4'd0;
      log_word_q <= 8'd0;
    end else if (fault3_q) begin
      logged_q   <= 1'b1;
      log_more_q <= logged_q;
      if (!logged_q || poison3_q && !log_fatal_q) begin
        log_word_q  <= word3_q;
        log_fatal_q <= poison3_q;
        log_scrub_q <= kind3_q == SCRUB;
      end
    end
  end

  always_comb begin
    case (paddr)
      CONTROL:    prdata = {2'd0, enables_q, period_q};
      CORRECTED:  prdata = corrected;
      POISONED:   prdata = poisoned;
      LOG_WORD:   prdata = log_word_q;
      LOG_STATUS: prdata = {4'd0, log_more_q, log_scrub_q, log_fatal_q, logged_q};
      default:    prdata = 8'd0;
    endcase
  end

  assign irq = enables_q[0] && corrected != 8'd0 || enables_q[1] && poisoned != 8'd0;
endmodule

// The code. A sound word's syndrome is zero, and a poisoned word's is `poison_mark`. The check bits
// are bits 39:32, whose columns are the unit vectors.
module ecc_syndrome (
  input  logic [7:0]   word,
  input  logic [39:0]  stored,
  output logic [7:0]   syndrome,
  output logic [319:0] matrix,
  output logic [7:0]   poison_mark
);
  // Row r is bits 40r + 39 to 40r.
  localparam logic [319:0] MATRIX = {
    40'h80da167caf, 40'h40a89ca950, 40'h203dd7537b, 40'h10a16eee66,
    40'h08f5394583, 40'h0437aaff55, 40'h028b27c8f7, 40'h015878e53c
  };
  // The address adds a syndrome from a subspace that no correctable fault reaches. OFFSET moves the
  // all-zero and all-one words into a coset of it that is free as well.
  localparam logic [63:0] ADDRESS_MATRIX = 64'hc43030598af48a69;
  localparam logic [7:0] OFFSET = 8'h28;

  assign matrix      = MATRIX;
  assign poison_mark = 8'h3b;

  for (genvar r = 0; r < 8; r++) begin : rows
    assign syndrome[r] =
      ^(stored & MATRIX[40*r +: 40]) ^ ^(word & ADDRESS_MATRIX[8*r +: 8]) ^ OFFSET[r];
  end
endmodule

module ecc_encoder (
  input  logic [7:0]  word,
  input  logic [31:0] data,
  input  logic        poison,
  output logic [39:0] stored
);
  logic [7:0] syndrome, poison_mark;

  ecc_syndrome code (
    .word, .stored({8'd0, data}), .syndrome, .matrix(), .poison_mark
  );

  wire [7:0] checks = poison ? syndrome ^ poison_mark : syndrome;
  assign stored = {checks, data};
endmodule

module ecc_decoder (
  input  logic [7:0]  word,
  input  logic [39:0] stored,
  output logic [31:0] data,
  output logic        sound,
  output logic        poisoned,
  output logic        correctable
);
  logic [7:0]   syndrome, poison_mark;
  logic [319:0] matrix;

  ecc_syndrome code (.word, .stored, .syndrome, .matrix, .poison_mark);

  // Bit i of each: the syndrome is that of a run of so many flips from bit i upwards.
  logic [39:0] run1;
  logic [38:0] run2;
  logic [37:0] run3;

  for (genvar r = 0; r < 8; r++) begin : rows
    wire [39:0] row    = matrix[40*r +: 40];
    wire [38:0] row2   = row[38:0] ^ row[39:1];
    wire [37:0] row3   = row2[37:0] ^ row[39:2];
    wire [116:0] agree = syndrome[r] ? {row3, row2, row} : ~{row3, row2, row};
  end

  assign {run3, run2, run1} = rows[0].agree & rows[1].agree & rows[2].agree & rows[3].agree
                            & rows[4].agree & rows[5].agree & rows[6].agree & rows[7].agree;

  wire [39:0] flips = run1
                    | {1'b0, run2} | {run2, 1'b0}
                    | {2'b0, run3} | {1'b0, run3, 1'b0} | {run3, 2'b0};
  wire [39:0] repaired = stored ^ flips;

  assign data        = repaired[31:0];
  assign sound       = syndrome == 8'd0;
  assign poisoned    = syndrome == poison_mark;
  assign correctable = flips != 40'd0;
endmodule

module ecc_counter (
  input  logic       clk,
  input  logic       rst,
  input  logic       add,
  input  logic [7:0] subtract,
  output logic [7:0] count_q
);
  wire [7:0] left = count_q - subtract;

  always_ff @(posedge clk) begin
    if (rst) count_q <= 8'd0;
    else count_q <= left + 8'(add && left != 8'hff);
  end
endmodule

module ecc_queue #(
  parameter int WIDTH = 8,
  parameter int DEPTH = 2
) (
  input  logic             clk,
  input  logic             rst,
  input  logic             push,
  input  logic [WIDTH-1:0] in,
  output logic             has_room,
  input  logic             pop,
  output logic [WIDTH-1:0] out,
  output logic             valid
);
  localparam int INDEX = $clog2(DEPTH);
  localparam int COUNT = $clog2(DEPTH + 1);

  logic [WIDTH-1:0] entries_q[DEPTH];
  logic [INDEX-1:0] head_q, tail_q;
  logic [COUNT-1:0] count_q;

  assign has_room = count_q != COUNT'(DEPTH);
  assign valid    = count_q != '0;
  assign out      = entries_q[head_q];

  always_ff @(posedge clk) begin
    count_q <= count_q + COUNT'(push) - COUNT'(pop);
    if (push) begin
      entries_q[tail_q] <= in;
      tail_q <= tail_q == INDEX'(DEPTH - 1) ? '0 : tail_q + 1'b1;
    end
    if (pop) head_q <= head_q == INDEX'(DEPTH - 1) ? '0 : head_q + 1'b1;
    if (rst) begin
      count_q <= '0;
      head_q  <= '0;
      tail_q  <= '0;
    end
  end
endmodule
