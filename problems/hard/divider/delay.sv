// A pipeline. Tables give the first four quotient bits. Each further pair takes three stages, which
// subtract all three multiples of the divisor at once. A clock gate stalls its thousands of flops.
module divider (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [15:0] dividend,
  input  logic [15:0] divisor,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [15:0] quotient,
  output logic [15:0] remainder
);
  localparam int Ranks = 20;

  // The last valid bit is kept in both senses, so that one copy drives the clock gate alone.
  logic [Ranks-1:0] valid_q;
  logic             empty_q, leaving;

  assign leaving   = rst || out_ready;
  assign out_valid = !empty_q;
  assign in_ready  = empty_q || leaving;

  logic step_en_l, step_clk;
  always_latch if (!clk) step_en_l = !valid_q[Ranks-1] || leaving;
  assign step_clk = clk & step_en_l;

  always_ff @(posedge step_clk) begin
    valid_q <= rst ? '0 : {valid_q[Ranks-2:0], in_valid};
    empty_q <= rst || !valid_q[Ranks-2];
  end

  // The first three ranks: the top four bits over each small divisor, and three times the divisor.
  logic [17:0]  make, pass, make2, pass2, half1_q, make1_q, pass1_q, make8, pass8, half2_q, make2_q;
  logic [17:0]  triple_q;
  logic [15:0]  divisor3, others_q;
  logic [11:0]  dividend3;
  logic [127:0] answers_q;
  logic [31:0]  parts_q;
  logic [7:0]   opening_q;

  delay_line #(28, 3) line (
    .clk(step_clk), .d({dividend[11:0], ~divisor}), .q({dividend3, divisor3})
  );

  assign make  = 18'(divisor) & {1'b0, divisor, 1'b0};
  assign pass  = 18'(divisor) | {1'b0, divisor, 1'b0};
  assign make2 = make | (pass & (make << 1));
  assign pass2 = pass & (pass << 1);
  assign make8 = make1_q | (pass1_q & (make1_q << 4));
  assign pass8 = pass1_q & (pass1_q << 4);

  always_ff @(posedge step_clk) begin
    half1_q  <= 18'(divisor) ^ {1'b0, divisor, 1'b0};
    make1_q  <= make2 | (pass2 & (make2 << 2));
    pass1_q  <= pass2 & (pass2 << 2);
    half2_q  <= half1_q;
    make2_q  <= make8 | (pass8 & (make8 << 8));
    triple_q <= half2_q ~^ (make2_q << 1);
  end

  // Entry 0 stands for every divisor above 15.
  function automatic logic [15:0] column(input int by, input int b);
    for (int n = 0; n < 16; n++) column[n] = 1'((by == 0 ? n : n / by * 16 + n % by) >> b);
  endfunction

  for (genvar k = 0; k < 16; k++) begin : g_small
    always_ff @(posedge step_clk) begin
      others_q[k] <= k == 0 ? divisor[15:4] == 12'd0 : divisor != 16'(k);
    end
    for (genvar b = 0; b < 8; b++) begin : g_bit
      localparam logic [15:0] Column = column(k, b);
      always_ff @(posedge step_clk) answers_q[16*b+k] <= Column[dividend[15:12]];
    end
  end

  always_ff @(posedge step_clk) begin
    for (int i = 0; i < 32; i++) parts_q[i] <= &(answers_q[4*i+:4] | others_q[4*(i%4)+:4]);
    for (int b = 0; b < 8; b++) opening_q[b] <= &parts_q[4*b+:4];
  end

  // `bits` holds the dividend's bits that are still to come, above those of the quotient so far.
  for (genvar row = 0; row < 6; row++) begin : g_row
    localparam int W = 6 + 2 * row;

    logic [W-1:0] shifted, shifted1_q, shifted2_q, left, left_q;
    logic [W-3:0] rest;
    logic [15:0]  bits, bits1_q, bits2_q, bits_d, bits_q, single, single1_q, single2_q, single_q;
    logic [17:0]  triple, triple1_q, triple2_q, triple3_q;
    logic [3:1]   fits;
    logic [3:0]   others_q;

    if (row == 0) begin : g_first
      assign {rest, bits}     = {opening_q[3:0], dividend3, opening_q[7:4]};
      assign {single, triple} = {divisor3, triple_q};
    end else begin : g_next
      assign {rest, bits}     = {g_row[row-1].left_q, g_row[row-1].bits_q};
      assign {single, triple} = {g_row[row-1].single_q, g_row[row-1].triple3_q};
    end

    assign shifted = {rest, bits[15:14]};

    // The multiples are inverted, and so is each name that ends in _n_q. That saves inverters.
    for (genvar m = 1; m <= 3; m++) begin : g_multiple
      logic [17:0]  multiple, multiple1;
      logic [W-1:0] make, pass, make2, pass2, make4_n_q, pass4_n_q, make8, pass8, make16;
      logic [W-1:0] carry_n_q, half_q, difference;
      logic         small_q;

      assign multiple  = m == 3 ? triple : m == 2 ? {1'b1, single, 1'b1} : {2'b11, single};
      assign multiple1 = m == 3 ? triple1_q : m == 2 ? {1'b1, single1_q, 1'b1} : {2'b11, single1_q};
      assign pass      = shifted | multiple[W-1:0];
      assign make      = {shifted[W-1:1] & multiple[W-1:1], pass[0]};
      assign make2     = make | (pass & (make << 1));
      assign pass2     = pass & (pass << 1);
      assign make8     = ~make4_n_q | (~pass4_n_q & (~make4_n_q << 4));
      assign pass8     = ~pass4_n_q & (~pass4_n_q << 4);
      assign make16    = make8 | (pass8 & (make8 << 8));

      always_ff @(posedge step_clk) begin
        make4_n_q <= ~(make2 | (pass2 & (make2 << 2)));
        pass4_n_q <= ~(pass2 & (pass2 << 2));
        small_q   <= &multiple[17:W];

        half_q    <= shifted1_q ^ multiple1[W-1:0];
        carry_n_q <= ~make16 << 1;
      end

      assign difference = half_q ~^ carry_n_q;
      assign fits[m]    = small_q && make16[W-1];
    end

    assign left   = (shifted2_q | {W{others_q[0]}}) & (g_multiple[1].difference | {W{others_q[1]}})
                  & (g_multiple[2].difference | {W{others_q[2]}})
                  & (g_multiple[3].difference | {W{others_q[3]}});
    assign bits_d = {bits2_q[13:0], !(&others_q[3:2]), !(others_q[3] && others_q[1])};

    always_ff @(posedge step_clk) begin
      others_q <= {1'b0, fits} | ~{fits, 1'b1};
      {shifted1_q, bits1_q, single1_q, triple1_q} <= {shifted, bits, single, triple};
      {shifted2_q, bits2_q, single2_q, triple2_q} <= {shifted1_q, bits1_q, single1_q, triple1_q};
      {left_q, bits_q, single_q, triple3_q}       <= {left, bits_d, single2_q, triple2_q};
    end
  end

  assign quotient  = g_row[5].bits_d;
  assign remainder = g_row[5].left;
endmodule

// `q` is `d` of `Cycles` clock edges ago.
module delay_line #(
  parameter int Width  = 1,
  parameter int Cycles = 1
) (
  input  logic             clk,
  input  logic [Width-1:0] d,
  output logic [Width-1:0] q
);
  logic [Width*Cycles-1:0] line_q;

  always_ff @(posedge clk) line_q <= (Width * Cycles)'({line_q, d});
  assign q = line_q[Width*(Cycles-1)+:Width];
endmodule
