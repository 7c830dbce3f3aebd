// A pipelined table. The value travels one-hot past 16 stations, each of which knows two moduli, so
// a stage is about one gate deep and no flop has many loads. It takes thousands of flops.
module modular_inverse (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  output logic       in_ready,
  input  logic [5:0] value,
  input  logic [5:0] modulus,
  output logic       out_valid,
  input  logic       out_ready,
  output logic       exists,
  output logic [5:0] inverse
);
  localparam int Stations = 16, Ranks = Stations + 7;

  // The inverse of v modulo m, or 0 if it has none. It only fills the table.
  function automatic int invert(input int v, input int m);
    int a, b, x, y, times, spare;
    a = m;
    b = v;
    x = 0;
    y = 1;
    while (b != 0) begin
      times = a / b;
      spare = a - times * b;
      a     = b;
      b     = spare;
      spare = x - times * y;
      x     = y;
      y     = spare;
    end
    invert = a == 1 ? (x + m) % m : 0;
  endfunction

  // Seven columns with a bit for each value: six for the inverse, and one that says there is none.
  function automatic logic [447:0] columns(input int m);
    int r;
    columns = '0;
    for (int v = 0; v < 64; v++) begin
      r = invert(v, m);
      if (r == 0) r = 64;
      for (int b = 0; b < 7; b++) columns[64*b+v] = r[b];
    end
  endfunction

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

  logic [63:0] value_is;
  logic [7:0]  high_q, low_q;
  logic [4:0]  half1_q, half2_q, half3_q;

  always_ff @(posedge step_clk) begin
    high_q  <= 8'd1 << value[5:3];
    low_q   <= 8'd1 << value[2:0];
    half1_q <= modulus[5:1];
    half2_q <= half1_q;
    half3_q <= half2_q;
  end

  for (genvar i = 0; i < 8; i++) assign value_is[8*i+:8] = low_q & {8{high_q[i]}};

  // A register with _n in its name is stored inverted, so that a stage is one inverting gate.
  for (genvar s = 0; s < Stations; s++) begin : g_station
    logic [63:0] value_n_q;
    logic [6:0]  earlier, result_n_q;
    logic [4:0]  half_q;

    if (s == 0) begin : g_first
      always_ff @(posedge step_clk) {value_n_q, half_q} <= {~value_is, half3_q};
      assign earlier = 7'd0;
    end else begin : g_next
      always_ff @(posedge step_clk) value_n_q <= g_station[s-1].value_n_q;
      always_ff @(posedge step_clk) half_q <= g_station[s-1].half_q;
      assign earlier = ~g_station[s-1].result_n_q;
    end

    // A small modulus shares its station with a large one, which has more ones in its columns.
    // Each column is an OR of up to 64 lines, taken four at a time in three stages.
    for (genvar k = 0; k < 2; k++) begin : g_modulus
      localparam int Half = k == 0 ? s : 31 - s;
      localparam logic [447:0] Columns = Half == 0 ? 448'd0 : columns(2 * Half + 1);
      logic [111:0] parts, parts_q;
      logic [27:0]  quarters, quarters_n_q;
      logic [6:0]   entry, entry_q, found_n_q;
      logic         chosen_q;

      for (genvar i = 0; i < 112; i++) begin : g_part
        assign parts[i] = |(~value_n_q[4*(i%16)+:4] & Columns[4*i+:4]);
      end
      for (genvar i = 0; i < 28; i++) assign quarters[i] = |parts_q[4*i+:4];
      for (genvar i = 0; i < 7; i++) assign entry[i] = !(&quarters_n_q[4*i+:4]);

      always_ff @(posedge step_clk) begin
        parts_q      <= parts;
        quarters_n_q <= ~quarters;
        entry_q      <= entry;
        chosen_q     <= half_q == 5'(Half);
        found_n_q    <= ~(entry_q & {7{chosen_q}});
      end
    end

    always_ff @(posedge step_clk) begin
      result_n_q <= ~earlier & g_modulus[0].found_n_q & g_modulus[1].found_n_q;
    end
  end

  always_ff @(posedge step_clk) {exists, inverse} <= g_station[Stations-1].result_n_q ^ 7'h3f;
endmodule
