// A pipeline with a stage for each bit, which a row of selectors shifts in if the mask keeps it.
// Higher columns run a cycle or two late, so that a select drives few gates. It takes hundreds of
// flops.
module bit_gather (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [15:0] word,
  input  logic [15:0] mask,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [15:0] gathered
);
  localparam int Ranks = 17, Group = 6;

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

  // The inputs of r cycles ago.
  for (genvar r = 0; r < Ranks; r++) begin : g_ago
    logic [15:0] bits, keeps, drops;

    if (r == 0) assign {bits, keeps, drops} = {word, mask, ~mask};
    else always_ff @(posedge step_clk) begin
      {bits, keeps, drops} <= {g_ago[r-1].bits, g_ago[r-1].keeps, g_ago[r-1].drops};
    end
  end

  // Row s has taken the top s + 1 bits. The rows take turns to be inverted, which saves a gate.
  for (genvar s = 0; s < 16; s++) begin : g_row
    localparam logic Inverted = s % 2 == 0;

    for (genvar j = 0; j <= s; j++) begin : g_column
      localparam int Ago = s - 1 + j / Group;
      logic now, late;

      if (s == 0) begin : g_first
        assign now = word[15] && mask[15];
      end else begin : g_select
        logic above, below, bit_q;

        if (j == s) assign above = 1'b0;
        else assign above = g_row[s-1].g_column[j].now;

        if (j == 0) assign below = g_ago[Ago].bits[15-s];
        else if (j % Group == 0) assign below = g_row[s-1].g_column[j-1].late;
        else assign below = g_row[s-1].g_column[j-1].now;

        always_ff @(posedge step_clk) begin
          bit_q <= !(((below ^ !Inverted) && g_ago[Ago].keeps[15-s])
                  || ((above ^ !Inverted) && g_ago[Ago].drops[15-s]));
        end
        assign now = bit_q ^ Inverted;
      end

      logic late_q;
      always_ff @(posedge step_clk) late_q <= now ^ Inverted;
      assign late = late_q ^ Inverted;
    end
  end

  for (genvar j = 0; j < 16; j++) begin : g_align
    logic later_q;
    always_ff @(posedge step_clk) later_q <= g_row[15].g_column[j].late;

    if (j < Group) assign gathered[j] = later_q;
    else if (j < 2 * Group) assign gathered[j] = g_row[15].g_column[j].late;
    else assign gathered[j] = g_row[15].g_column[j].now;
  end
endmodule
